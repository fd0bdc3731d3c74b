//! The checksums of real files. `HITGRID_TEST_DATA` names the folder that holds `bodies/`.

use std::path::PathBuf;

use hitgrid::SimdLevel;
use sha2::{Digest, Sha256};

use crate::support::{STRATEGIES, hitgrid};

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn every_strategy_simd_level_and_thread_count_reproduces_the_checksums() {
    let data = std::env::var_os("HITGRID_TEST_DATA").expect("HITGRID_TEST_DATA is set");
    let folder = PathBuf::from(data).join("bodies");
    let expected = std::fs::read(folder.join("expected.json")).unwrap();
    let expected: serde_json::Map<_, _> = serde_json::from_slice(&expected).unwrap();
    assert!(!expected.is_empty());
    for (name, facts) in &expected {
        let file = folder.join(name);
        for (strategy, simd) in
            STRATEGIES.into_iter().flat_map(|s| SimdLevel::available().map(move |l| (s, l)))
        {
            for threads in ["1", "2", "8"] {
                let options = ["--strategy", strategy, "--simd", simd.name(), "--threads", threads];
                let text =
                    hitgrid(&[&["pairs", file.to_str().unwrap()], &options[..]].concat(), "")
                        .success();
                let digest: String =
                    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
                assert_eq!(facts["sha256"], digest, "{name} with {options:?}");
            }
        }
    }
}
