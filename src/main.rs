#[cfg(target_arch = "wasm32")]
fn main() {
    console_error_panic_hook::set_once();
    impromptu::ui::start();
}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    eprintln!("Impromptu runs in a browser. Start it with scripts/serve.");
}
