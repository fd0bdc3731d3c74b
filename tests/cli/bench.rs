//! `bench`: its table, its JSON and its report.

use std::fs;

use serde_json::Value;

use crate::support::{STRATEGIES, hitgrid, pairs};

fn json(args: &[&str], input: &str) -> Vec<Value> {
    serde_json::from_str(&hitgrid(&[&["bench", "--json"], args].concat(), input).success()).unwrap()
}

#[test]
fn json_says_what_ran_and_counts_the_last_frame() {
    let scene = ["dense", "--bodies", "500", "--frames", "4"];
    let recording = hitgrid(&[&["scene"], &scene[..]].concat(), "").success();
    let last = pairs(&recording).success().lines().filter(|line| line.starts_with("3,")).count();
    let options = ["--strategy", "rtree,auto", "--threads", "3", "--simd", "scalar"];
    for source in [[&["--scene"], &scene[..]].concat(), vec!["--input", "-"]] {
        let runs = json(&[&source, &options[..]].concat(), &recording);
        assert_eq!(runs.iter().map(|run| &run["strategy"]).collect::<Vec<_>>(), ["rtree", "auto"]);
        for run in runs {
            assert_eq!(run["simd"], "scalar");
            let counts =
                ["threads", "bodies", "frames", "contacts"].map(|key| run[key].as_u64().unwrap());
            assert_eq!(counts, [3, 500, 4, last as u64]);
            assert!(run["candidates"].as_u64().unwrap() > last as u64);
            let [frame, broad, narrow] =
                ["frame_ms", "broad_ms", "narrow_ms"].map(|key| run[key].as_f64().unwrap());
            assert!(frame >= broad.max(narrow), "{run}");
        }
    }
}

#[test]
fn the_table_has_every_strategy_but_leaves_brute_force_out_of_large_scenes() {
    for (bodies, expected) in [("100", &STRATEGIES[..]), ("6000", &STRATEGIES[..4])] {
        let table = hitgrid(&["bench", "--bodies", bodies, "--frames", "1"], "").success();
        let names: Vec<_> = table.lines().skip(1).filter_map(|row| row.split(' ').next()).collect();
        assert_eq!(names, expected);
    }
}

#[test]
fn a_file_without_bodies_cannot_be_timed() {
    hitgrid(&["bench", "--input", "-"], "x,y,r\n").refusal(&["no bodies"]);
}

#[test]
fn the_report_is_one_page_with_every_scene() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    hitgrid(&["bench", "--bodies", "200", "--frames", "2", "--report", page.to_str().unwrap()], "")
        .success();
    let html = fs::read_to_string(&page).unwrap();
    let scenes = hitgrid::scenes::SceneKind::ALL.iter().map(|kind| kind.name()).chain(["shapes"]);
    for scene in scenes.clone() {
        assert!(html.contains(&format!("<h3>{scene}</h3>")), "{scene}");
    }
    assert_eq!(html.matches("<figure><svg").count(), scenes.count());
    assert!(
        html.contains("pick <b>") && html.contains("99th percentile") && html.contains("Machine")
    );
    assert!(["<script", "<link", " src=", "NaN"].iter().all(|part| !html.contains(part)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_recordings_name_stays_text_in_its_report() {
    let folder = tempfile::tempdir().unwrap();
    let (file, page) = (folder.path().join("R&D.csv"), folder.path().join("report.html"));
    fs::write(&file, "frame,x,y,r\n0,0,0,1\n1,0,0,1\n1,1,0,1\n1,2,0,1\n1,3,0,1\n").unwrap();
    hitgrid(&["bench", "--input", file.to_str().unwrap(), "--report", page.to_str().unwrap()], "")
        .success();
    let html = fs::read_to_string(&page).unwrap();
    assert!(html.contains("R&amp;D.csv, pick <b>") && !html.contains("R&D"));
}

#[test]
fn an_error_leaves_an_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out");
    let out = file.to_str().unwrap();
    fs::write(out, "x,y,r\n").unwrap();
    hitgrid(&["bench", "--input", "-", "--report", out], "x,y,r\n0,0,-1\n").refusal(&["negative"]);
    hitgrid(&["pairs", "-", "--svg", out], "x,y,r\n0,0,-1\n").refusal(&["negative"]);
    assert_eq!(hitgrid(&["pairs", out, "--svg", out], "").code, Some(2));
    hitgrid(&["pairs", out, "--svg", &format!("{out}-folder/a.svg")], "")
        .refusal(&["cannot write"]);
    assert_eq!(fs::read_to_string(out).unwrap(), "x,y,r\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
