//! Writing a file harms neither the input nor the file's permissions.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::hitgrid;

const BODIES: &str = "x,y,r\n0,0,1\n";

#[test]
fn a_file_on_standard_input_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("in.csv");
    fs::write(&file, BODIES).unwrap();
    for args in [
        &["pairs", "-", "--svg"][..],
        &["bench", "--input", "-", "--report"],
        &["map", "-", "--svg"],
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hitgrid"));
        let run = command.args(args).arg(&file).stdin(File::open(&file).unwrap()).output().unwrap();
        assert_eq!(run.status.code(), Some(2), "{args:?}");
        assert_eq!(fs::read_to_string(&file).unwrap(), BODIES);
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_a_new_one_gets_the_usual() {
    let folder = tempfile::tempdir().unwrap();
    let (file, usual) = (folder.path().join("out.svg"), folder.path().join("usual"));
    let mode_after_drawing = || {
        hitgrid(&["pairs", "-", "--svg", file.to_str().unwrap()], BODIES).success();
        fs::metadata(&file).unwrap().permissions().mode()
    };
    let usual = File::create(usual).unwrap().metadata().unwrap().permissions().mode();
    assert_eq!(mode_after_drawing(), usual);
    for mode in [0o600, 0o666, 0o750] {
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        assert_eq!(mode_after_drawing() & 0o777, mode);
    }
}
