//! Files of each format. Every release must open them, so they are never made again.

use serde_json::Value;

use crate::json;
use crate::level::{Level, play};

struct Sample {
    json: &'static str,
    binary: &'static [u8],
    /// Of all that 30 more frames report. It moves only when a result's bits are meant to change.
    replay_hash: u64,
}

const FORMAT_1: Sample = Sample {
    json: include_str!("samples/level-v1.json"),
    binary: include_bytes!("samples/level-v1.postcard"),
    replay_hash: 0xe7ff_1eeb_1381_bb19,
};
const FORMAT_2: Sample = Sample {
    json: include_str!("samples/level-v2.json"),
    binary: include_bytes!("samples/level-v2.postcard"),
    replay_hash: 0x0191_51ea_372b_5f06,
};
const FORMAT_3: Sample = Sample {
    json: include_str!("samples/level-v3.json"),
    binary: include_bytes!("samples/level-v3.postcard"),
    replay_hash: 0x28c7_6b4d_bb09_5a4f,
};

impl Sample {
    fn levels(&self) -> [Level; 2] {
        [serde_json::from_str(self.json).unwrap(), postcard::from_bytes(self.binary).unwrap()]
    }
}

#[test]
fn the_samples_replay_to_the_pinned_hash() {
    for sample in [FORMAT_1, FORMAT_2, FORMAT_3] {
        for mut level in sample.levels() {
            let mix = |hash: u64, word: u64| {
                (hash.rotate_left(23) ^ word).wrapping_mul(0x100_0000_01b3) ^ 1
            };
            let hash = play(&mut level, 30).unwrap().into_iter().fold(0, mix);
            assert_eq!(hash, sample.replay_hash, "{hash:#x}");
        }
    }
}

#[test]
fn a_removed_body_of_format_1_has_no_user_data() {
    for (mut world, ..) in FORMAT_1.levels() {
        world.update().unwrap();
        let last = world.events().iter().filter(|event| !world.contains(event.a));
        assert_eq!(last.map(|event| event.user_data_a).max(), Some(0));
    }
}

#[test]
fn the_samples_are_saved_again_whole() {
    // Each format adds one field to a document, and changes nothing else in it.
    let added = ["value_extras", "value_extras_3"];
    for (version, sample) in (1..).zip([FORMAT_1, FORMAT_2, FORMAT_3]) {
        for level in sample.levels() {
            let mut saved: Value = serde_json::from_str(&json(&level)).unwrap();
            for document in
                saved.as_array_mut().unwrap().iter_mut().filter_map(Value::as_object_mut)
            {
                added[version - 1..].iter().for_each(|&field| _ = document.remove(field).unwrap());
                document["format_version"] = version.into();
            }
            assert_eq!(saved, serde_json::from_str::<Value>(sample.json).unwrap());
        }
    }
}
