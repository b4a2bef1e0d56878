//! Chooses the site that the binary carries: none in a debug build, and in a release build the one in
//! `IMPROMPTU_SITE`, or else one that `scripts/build` makes now.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What Cargo sets for this script. The build for WebAssembly would take them for its own.
const OUTER_NAMES: [&str; 7] = [
    "CARGO",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_MAKEFLAGS",
    "LD_LIBRARY_PATH",
    "RUSTC",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTDOC",
];
const OUTER_PREFIXES: [&str; 4] = ["CARGO_BUILD_", "CARGO_CFG_", "CARGO_FEATURE_", "CARGO_MANIFEST_"];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let mut site = out.join("site");
    fs::create_dir_all(&site).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rerun-if-env-changed=IMPROMPTU_SITE");
        if let Some(given) = env::var_os("IMPROMPTU_SITE") {
            site = root.join(given);
            println!("cargo::rerun-if-changed={}", site.display());
        } else {
            build_site(&root, &site, &out.join("shell"));
        }
        assert!(site.join("index.html").is_file(), "{} holds no built site", site.display());
    }
    println!("cargo::rustc-env=CARRIED_SITE={}", site.display());
}

fn build_site(root: &Path, site: &Path, target: &Path) {
    for source in fs::read_dir(root).expect("the relay is built inside its repository").flatten() {
        let name = source.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !["dist", "node_modules", "relay", "target"].contains(&name.as_str()) {
            println!("cargo::rerun-if-changed={}", source.path().display());
        }
    }
    let mut build = Command::new(root.join("scripts/build"));
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if OUTER_NAMES.contains(&name.as_str()) || OUTER_PREFIXES.iter().any(|start| name.starts_with(start))
        {
            build.env_remove(name);
        }
    }
    // The outer build holds the lock on its own target folder, and reads this script's standard output.
    build.env("CARGO_TARGET_DIR", target).arg("--dist").arg(site).stdout(std::io::stderr());
    let worked = build.status().is_ok_and(|status| status.success());
    assert!(worked, "scripts/build failed. Mend what it says above, or set IMPROMPTU_SITE to a built site.");
}
