//! Any file, as a host's transcript.

#![no_main]

use jackstay_hosts::{Happening, Transcript, rejection};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(transcript) = Transcript::read(bytes, &["/repo".into()]) else { return };
    for entry in &transcript.entries {
        if let Happening::Call(event, ending) = &entry.what {
            let _ = serde_json::to_string(&event.call);
            ending.iter().for_each(|ending| _ = rejection(&ending.output));
        }
    }
});
