//! Seeded mutations of good files: each loads or is refused, and none panics.

use std::panic::catch_unwind;

use hitgrid::World;

use super::layers::every_encoding;
use super::sample::{TMJ, TMX, files, load_sample};
use super::*;
use crate::random::Random;

const NUMBERS: [&str; 18] = [
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "1e-30",
    "1e-320",
    "1e9",
    "-1e9",
    "1e308",
    "65536",
    "999999999",
    "2147483647",
    "-2147483648",
    "4294967295",
    "536870923",
    "99999999999999999999",
    "",
];
const WORDS: [&str; 18] = [
    "<",
    "/>",
    "\"",
    "&",
    "&#0;",
    "{",
    "[",
    "]",
    ",",
    "null",
    "\n",
    "<ellipse/>",
    "<capsule/>",
    "<grid orientation=\"isometric\"/>",
    " hexsidelength=\"21\" staggeraxis=\"x\" ",
    " rotation=\"45\" ",
    " spacing=\"7\" margin=\"9\" ",
    " tilerendersize=\"grid\" ",
];

impl Random {
    fn mutate(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len());
        let end = (at + self.below(40)).min(bytes.len());
        let next = |from: usize, wanted: fn(&u8) -> bool| {
            bytes[from..].iter().position(wanted).map_or(bytes.len(), |offset| from + offset)
        };
        let (range, replacement) = match self.below(10) {
            0 => (at..end, Vec::new()),
            1 => (at..end.min(at + 1), vec![self.below(256) as u8]),
            2 => (at..end.min(at + 1), vec![b'A' + self.below(26) as u8]),
            3 => (at..at, WORDS[self.below(WORDS.len())].into()),
            4 => {
                let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
                let line_end = next(at, |&byte| byte == b'\n');
                (line_end..line_end, lines[self.below(lines.len())].to_vec())
            }
            // Swapping a number keeps the syntax whole, and so reaches the later stages.
            _ => {
                let start = next(at, u8::is_ascii_digit);
                (
                    start..next(start, |byte| !byte.is_ascii_digit()),
                    NUMBERS[self.below(NUMBERS.len())].into(),
                )
            }
        };
        bytes.splice(range, replacement);
    }
}

/// HITGRID_FUZZ_ROUNDS asks for a longer run.
#[test]
fn mutated_files_never_panic() {
    let rounds = std::env::var("HITGRID_FUZZ_ROUNDS").map_or(10_000, |text| text.parse().unwrap());
    let (encodings, originals) = (every_encoding(), files());
    let mut loaded = 0;
    for seed in 0..rounds {
        let mut random = Random(seed);
        let (mut files, encoding) = (originals.clone(), &encodings[random.below(encodings.len())]);
        let orientation = ["orthogonal", "isometric", "staggered", "hexagonal"][random.below(4)];
        let map = [TMX, TMJ, encoding][random.below(3)].replace("orthogonal", orientation);
        let mut map = map.into_bytes();
        for _ in 0..=random.below(4) {
            let target = random.below(2 * files.len());
            random.mutate(files.get_mut(target).map_or(&mut map, |(_, bytes)| bytes));
        }
        let choice = [TileSolid::Cell, TileSolid::Shapes, TileSolid::Alpha][random.below(3)];
        let outcome = catch_unwind(|| {
            let map = load_sample(choice, &map, &files).ok()?;
            map.insert_into(&mut World::new()).expect("a loaded map is valid");
            Some(())
        });
        loaded += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")).is_some());
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&loaded), "{loaded} of {rounds} loaded");
}
