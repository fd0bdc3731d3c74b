//! Files of format version 1. Every release must open them, so they are never made again.

use crate::level::{Level, play};
use crate::{binary, json};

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
fn the_samples_are_saved_again_as_they_are() {
    for level in samples() {
        assert_eq!(json(&level), JSON.trim_end());
        assert_eq!(binary(&level), BINARY);
    }
}
