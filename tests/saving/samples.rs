//! Files of format version 1. Every release must open them, so they are never made again.

use serde_json::Value;

use crate::json;
use crate::level::{Level, play};

const JSON: &str = include_str!("samples/level-v1.json");
const BINARY: &[u8] = include_bytes!("samples/level-v1.postcard");
/// Of all that 30 more frames report. It moves only when a result's bits are meant to change.
const REPLAY_HASH: u64 = 0xe7ff_1eeb_1381_bb19;

fn samples() -> [Level; 2] {
    [serde_json::from_str(JSON).unwrap(), postcard::from_bytes(BINARY).unwrap()]
}

#[test]
fn the_samples_replay_to_the_pinned_hash() {
    for mut level in samples() {
        let mix =
            |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x100_0000_01b3) ^ 1;
        let hash = play(&mut level, 30).unwrap().into_iter().fold(0, mix);
        assert_eq!(hash, REPLAY_HASH, "{hash:#x}");
    }
}

#[test]
fn a_removed_body_of_format_1_has_no_user_data() {
    for (mut world, ..) in samples() {
        world.update().unwrap();
        let last = world.events().iter().filter(|event| !world.contains(event.a));
        assert_eq!(last.map(|event| event.user_data_a).max(), Some(0));
    }
}

#[test]
fn the_samples_are_saved_again_whole() {
    for level in samples() {
        // Format 2 adds to format 1, and changes nothing in it.
        let mut saved: Value = serde_json::from_str(&json(&level)).unwrap();
        for document in saved.as_array_mut().unwrap().iter_mut().filter_map(Value::as_object_mut) {
            document.remove("value_extras").unwrap();
            document["format_version"] = 1.into();
        }
        assert_eq!(saved, serde_json::from_str::<Value>(JSON).unwrap());
    }
}
