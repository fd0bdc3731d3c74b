//! The `serde` feature, through JSON and through a binary format that does not describe itself.

mod bad_input;
mod character;
mod level;
#[allow(dead_code)]
#[path = "../world/long_run.rs"]
mod long_run;
mod mutation;
#[path = "../support/random.rs"]
mod random;
mod samples;
mod values;
mod worlds;

use serde::Serialize;
use serde::de::DeserializeOwned;

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn binary(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

/// The value after a trip through each format. Each copy saves as the very same bytes.
fn reloaded<T: Serialize + DeserializeOwned>(value: &T) -> [T; 2] {
    let bytes = binary(value);
    let copies =
        [serde_json::from_str(&json(value)).unwrap(), postcard::from_bytes(&bytes).unwrap()];
    assert!(copies.iter().all(|copy: &T| binary(copy) == bytes));
    copies
}
