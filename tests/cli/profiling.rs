//! The Tracy features. Run these with `--features tracy` as well as without.

use std::process::Command;

use hitgrid::{Bodies, Detector, Strategy};

use crate::support::hitgrid;

/// This process never starts a client. With `tracy-client/manual-lifetime`, none runs at all.
#[test]
fn zones_are_harmless_when_no_client_was_started() {
    let (min_x, max_x) = ([5.0, 15.0, 45.0], [35.0, 45.0, 55.0]);
    let (min_y, max_y) = ([5.0, 15.0, 15.0], [35.0, 45.0, 45.0]);
    for &strategy in Strategy::ALL.iter() {
        let mut detector = Detector::new(strategy);
        let contacts = detector.contacts(Bodies::boxes(&min_x, &min_y, &max_x, &max_y)).unwrap();
        let pairs: Vec<_> =
            contacts.iter().map(|contact| (contact.a.get(), contact.b.get())).collect();
        assert_eq!(pairs, [(0, 1)]);
    }
}

/// The features of each Tracy crate that these options bring into a user's build.
fn tracy_crates(options: &[&str]) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["tree", "--edges", "no-dev", "--prefix", "none", "--format", "{lib} [{f}]"])
        .args(options)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().filter(|line| line.starts_with("tracy")).map(String::from).collect()
}

#[test]
fn tracy_is_in_the_tree_only_as_far_as_asked_for() {
    assert_eq!(tracy_crates(&[]), [""; 0]);
    assert_eq!(
        tracy_crates(&["--features", "tracy-zones"]),
        ["tracy_client []", "tracy_client_sys []"]
    );
    let chosen = ["tracy_client", "tracy_client_sys"]
        .map(|name| format!("{name} [enable,ondemand,only-localhost]"));
    assert_eq!(tracy_crates(&["--features", "tracy"]), chosen);
}

#[test]
fn bench_says_why_it_cannot_profile() {
    let run = hitgrid(&["bench", "--tracy", "--tracy-wait", "0"], "");
    if cfg!(feature = "tracy") {
        run.refusal(&["waiting up to 0 s", "no Tracy viewer connected"]);
    } else {
        assert_eq!(run.code, Some(2));
        assert!(run.stderr.contains("--features tracy"), "{}", run.stderr);
    }
}
