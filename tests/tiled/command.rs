//! `hitgrid map`, run as a user runs it.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::maps::real::real_maps;
use crate::maps::sample::{TMX, files};

const HEADER: &str = "layer,min_x,min_y,max_x,max_y\n";

struct Folder(TempDir);

impl Folder {
    fn with_map(map: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.0.path().join("parts")).unwrap();
        folder.write("level.tmx", map);
        files().into_iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hitgrid"));
        command.current_dir(self.0.path()).arg("map").args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    fn probe(&self, rows: &str) -> Output {
        self.write("boxes.csv", format!("{HEADER}{rows}"));
        self.run(&["level.tmx", "--probe", "boxes.csv"])
    }
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(output: Output, code: i32, words: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains(words), "{message}");
    assert_eq!((output.status.code(), &*output.stdout), (Some(code), &[][..]));
}

#[test]
fn a_map_is_described_without_its_images_from_a_file_or_a_pipe() {
    let folder = Folder::with_map(TMX);
    fs::remove_file(folder.0.path().join("ground.png")).unwrap();
    let text = printed(folder.run(&["level.tmx", "--json"]));
    let expected = json!({
        "tile_size": [16, 16],
        "tile_layers": [{"name": "Forêt", "groups": ["Near"], "non_empty": 4}],
        "object_layers": [{"name": "Things", "groups": [], "objects": 7, "markers": 2}],
    });
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
    let input = fs::File::open(folder.0.path().join("level.tmx")).unwrap();
    assert_eq!(printed(folder.command(&["-", "--json"]).stdin(input).output().unwrap()), text);
    assert!(printed(folder.run(&["level.tmx"])).contains("4  Near/Forêt"));
    assert_fails(folder.probe("Forêt,0,0,1,1"), 1, "ground.png");
}

#[test]
fn probes_tell_cells_from_pixels_wherever_the_map_lies() {
    for far in [0.0, 5_400_000.0] {
        let map = TMX.replace("\"2.5\"", &format!("\"{}\"", far + 2.25));
        let map = map.replace("name=\"Things\"", &format!("offsetx=\"{far}\""));
        let rows = [
            (0.0, 2.25),
            (0.0, 2.250_000_01),
            (0.0, 6.25),
            (0.0, 6.26),
            (16.25, 17.0),
            (16.24, 17.0),
        ];
        let rows =
            rows.map(|(left, right)| format!("Near/Forêt,{},3,{},4\n", far + left, far + right));
        let answers = printed(Folder::with_map(&map).probe(&rows.concat()));
        assert_eq!(answers, "coarse,precise\n0,0\n1,0\n1,0\n1,1\n1,0\n1,1\n");
    }
}

#[test]
fn an_isometric_map_is_described_and_probed_by_its_diamonds() {
    let folder = Folder::with_map(&TMX.replace("orthogonal", "isometric"));
    assert!(printed(folder.run(&["level.tmx"])).starts_with("3 x 2 isometric cells of 16 x 16"));
    // The box around cell (0, 0) starts at x = 10.5, and its diamond at x = 18.5 along the top.
    let answers = printed(folder.probe("Forêt,11,0,12,1\nForêt,18,0,19,1\nForêt,18,4,19,5"));
    assert_eq!(answers, "coarse,precise\n0,0\n1,0\n1,1\n");
}

#[test]
fn a_bad_probe_is_named_by_its_line() {
    let folder = Folder::with_map(TMX);
    assert_fails(
        folder.probe("Forêt,0,0,1,1\nSky,0,0,1,1"),
        1,
        "line 3: there is no tile layer \"Sky\"",
    );
    assert_fails(folder.probe("Forêt,2,0,1,1"), 1, "line 2: min_x is above max_x");
    let twin =
        r#"<group name="Far"><layer name="Forêt"><data>0,0,0,0,0,0</data></layer></group></map>"#;
    assert_fails(
        Folder::with_map(&TMX.replace("</map>", twin)).probe("Forêt,0,0,1,1"),
        1,
        "\"Far/Forêt\"",
    );
    assert_fails(folder.run(&["level.tmx", "--json", "--probe", "boxes.csv"]), 2, "--json");
}

#[test]
fn a_picture_keeps_names_as_text_and_is_not_written_after_an_error() {
    let folder = Folder::with_map(&TMX.replace("\"start\"", "\"&lt;b>\""));
    let picture = folder.0.path().join("map.svg");
    folder.write("boxes.csv", format!("{HEADER}Sky,0,0,1,1"));
    assert_fails(folder.run(&["level.tmx", "--svg", "map.svg", "--probe", "boxes.csv"]), 1, "Sky");
    assert!(!picture.exists());
    printed(folder.run(&["level.tmx", "--svg", "map.svg", "--solid", "alpha"]));
    let svg = fs::read_to_string(picture).unwrap();
    for text in ["&lt;b&gt;", "solid side", "chest"] {
        assert!(svg.contains(&format!(">{text}</text>")), "{text} is not in {svg}");
    }
}

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn every_probe_of_a_real_map_gets_its_answer() {
    let (folder, mut rows) = (Folder::with_map(""), 0);
    for (path, expected) in real_maps() {
        let Some(name) = expected["probes"]["file"].as_str() else { continue };
        let probes = path.with_file_name(name);
        let answers =
            printed(folder.run(&[path.to_str().unwrap(), "--probe", probes.to_str().unwrap()]));
        let table = fs::read_to_string(probes).unwrap();
        let expected: Vec<_> =
            table.lines().map(|row| row.splitn(6, ',').last().unwrap()).collect();
        assert_eq!(answers.lines().collect::<Vec<_>>(), expected, "{path:?}");
        rows += expected.len();
    }
    assert!(rows > 1000);
}
