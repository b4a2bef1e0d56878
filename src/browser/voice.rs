//! The browser's speech recognition and synthesis, where it has them.

use gloo_events::EventListener;
use js_sys::{Array, Function, Reflect};
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{EventTarget, SpeechSynthesisUtterance, SpeechSynthesisVoice};

use super::{property, window};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = EventTarget)]
    type Recognition;
    #[wasm_bindgen(method, catch)]
    fn start(this: &Recognition) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn abort(this: &Recognition);
}

fn recognizer() -> Option<Function> {
    ["SpeechRecognition", "webkitSpeechRecognition"]
        .into_iter()
        .find_map(|name| property(&window(), name).dyn_into().ok())
}

pub fn can_listen() -> bool {
    recognizer().is_some()
}

/// Listens until the person pauses, or until it is dropped.
pub struct Dictation {
    recognition: Recognition,
    _listeners: [EventListener; 3],
}

impl Dictation {
    /// `heard` gets all that was said so far. `ended` gets the reason, if it was a failure.
    pub fn start(
        heard: impl Fn(String) + 'static,
        ended: impl Fn(Option<String>) + Clone + 'static,
    ) -> Option<Self> {
        let recognition: Recognition =
            Reflect::construct(&recognizer()?, &Array::new()).ok()?.unchecked_into();
        Reflect::set(&recognition, &"interimResults".into(), &true.into()).ok()?;
        let failed = ended.clone();
        let listeners = [
            EventListener::new(&recognition, "result", move |event| {
                let results = Array::from(&property(event, "results"));
                heard(
                    results
                        .iter()
                        .filter_map(|result| property(&property(&result, "0"), "transcript").as_string())
                        .collect(),
                );
            }),
            EventListener::new(&recognition, "error", move |event| {
                failed(property(event, "error").as_string());
            }),
            EventListener::new(&recognition, "end", move |_| ended(None)),
        ];
        recognition.start().ok()?;
        Some(Self { recognition, _listeners: listeners })
    }
}

impl Drop for Dictation {
    fn drop(&mut self) {
        self.recognition.abort();
    }
}

/// A voice that runs on this device: an English one, like the narration, if there is one.
pub fn local_voice() -> Option<SpeechSynthesisVoice> {
    let speech = window().speech_synthesis().ok().filter(|speech| !speech.is_undefined())?;
    let voices = speech.get_voices().into_iter().map(SpeechSynthesisVoice::unchecked_from_js);
    voices
        .filter(SpeechSynthesisVoice::local_service)
        .min_by_key(|voice| (!voice.lang().starts_with("en"), !voice.default()))
}

/// Interrupts whatever was being said. It stays silent rather than use a voice that is not on this device.
pub fn speak(text: &str) {
    if let (Some(voice), Ok(speech), Ok(utterance)) =
        (local_voice(), window().speech_synthesis(), SpeechSynthesisUtterance::new_with_text(text))
    {
        utterance.set_voice(Some(&voice));
        speech.cancel();
        speech.speak(&utterance);
    }
}
