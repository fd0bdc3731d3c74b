//! Files as NumPy, R and trackers write them, and the options that say how to read one.

use crate::support::{pairs, pairs_with};

/// The first two overlap. Read one column to the left or right, they do not.
const ROWS: &str = "0 0 1 0.1\n1.5 0 1 0.1\n20 0 1 0.1\n";
const FIRST_TWO: &str = "a,b\n0,1\n";

#[test]
fn a_header_behind_a_comment_mark_whatever_separates_the_numbers() {
    let headers = [
        "# x y r mass",
        "#x y r mass",
        "% x y r mass",
        "# x,y,r,mass",
        "#\tx\ty\tr\tmass",
        "# x [m] y [m] r [m] mass [kg]",
        "# x/m y/m r/m mass/kg",
        "# x, y, r: the circle\n#x\ty\tr\tmass\n",
        "# x y r mass\n# y x and r in metres",
    ];
    for (header, separator) in headers.iter().flat_map(|h| [" ", "\t", ",", ";"].map(|s| (h, s))) {
        let file = format!("{header}\n{}", ROWS.replace(' ', separator));
        assert_eq!(pairs(&file).quiet_success(), FIRST_TWO, "{file}");
    }
    assert_eq!(pairs(format!("# y x r mass\nx y r mass\n{ROWS}")).success(), FIRST_TWO);
    let numpy = "# x y r\n0.000000000000000000e+00 0.000000000000000000e+00 1.000000000000000000e+00\n\
                 1.500000000000000000e+00 0.000000000000000000e+00 1.000000000000000000e+00\n\
                 # a \"footer\n#1 0 1\n";
    assert_eq!(pairs(numpy).quiet_success(), FIRST_TWO);
}

#[test]
fn a_hash_may_still_name_a_column_or_start_an_id() {
    assert_eq!(pairs("#\tx\ty\tr\n9\t0\t0\t1\n90\t1.5\t0\t1\n").success(), FIRST_TWO);
    assert_eq!(pairs("#,x,y,r\n9,0,0,1\n90,1.5,0,1\n").success(), FIRST_TWO);
    assert_eq!(pairs("# id,x,y,r\n#1,0,0,1\n#2,1.5,0,1\n").success(), "a,b\n#1,#2\n");
}

#[test]
fn row_names_from_r_are_skipped() {
    for separator in [" ", "\t", ",", ";"] {
        for note in ["NA", "\"\"", "\"a_b\"", "\"say_\\\"hi\\\"\"", "0.1", ""] {
            let file = format!(
                "\"x\" \"y\" \"r\" \"note\"\n\"1\" 0 0 1 {note}\n\"2\" 1.5 0 1 {note}\n\"3\" 20 0 1 {note}\n"
            );
            let run = pairs(file.replace(' ', separator).replace('_', " "));
            if (separator, note) == (" ", "") {
                run.refusal(&["line 2", "rows have 5 fields and this row has 4"]);
            } else {
                assert_eq!(run.quiet_success(), FIRST_TWO, "{file}");
            }
        }
    }
    let padded = "\"x\" \"y\" \"r\" \n\"a\" 0 0 1  \n\"b\" 1.5 0 1  \n";
    assert_eq!(pairs(padded).quiet_success(), FIRST_TWO);
    let with_ids = "\"id\"\t\"x\"\t\"y\"\t\"r\"\t\"note\"\n\"1\"\t1e+05\t0\t0\t1\t\"\"\n\"2\"\t2e+05\t1.5\t0\t1\t\"\"\n";
    assert_eq!(pairs(with_ids).success(), "a,b\n100000,200000\n");
}

#[test]
fn a_separator_that_closes_a_row_is_no_sign_of_row_names() {
    let files = [
        "id,x,y,r,mass\n\"1\",0,0,1,9,\n\"2\",1.5,0,1,9,\n",
        "\"id\",\"x\",\"y\",\"r\"\n\"1\",\"0\",\"0\",\"1\",\n\"2\",\"1.5\",\"0\",\"1\",\n",
    ];
    for file in files {
        assert_eq!(pairs(file).quiet_success(), "a,b\n1,2\n");
    }
    let unquoted = pairs("id,x,y,r\n1,0,0,1,\n2,1.5,0,1,\n");
    assert_eq!(unquoted.quiet_success(), "a,b\n1,2\n");
    assert_eq!(pairs("id x y r mass\n1 0 0 1 9 \n2 1.5 0 1 9 \n").quiet_success(), "a,b\n1,2\n");
}

#[test]
fn what_r_writes_is_read_as_it_is_meant_or_refused() {
    let escaped = "id\tx\ty\tr\tnote\n11\t0\t0\t1\t\"pipe 5\\\"\"\n12\t1.5\t0\t1\t\"C:\\\"\n";
    let renamed = "\"X\",\"id\",\"pos_x\",\"pos_y\",\"radius\"\n1,11,0,0,0.1\n2,12,0.1,0,0.1\n";
    for file in [escaped, renamed, &renamed.replace("pos_", "")] {
        assert_eq!(pairs(file).quiet_success(), "a,b\n11,12\n");
    }
    for separator in [" ", ","] {
        let numbered = "id x y r note\n1 11 0 0 1 \n2 12 1.5 0 1 \n".replace(' ', separator);
        pairs(numbered).refusal(&["line 2", "row name", "--columns"]);
    }
    pairs("x,y,r,note\n0,0,1,\"5 pipe\n1,0,1,\"ok\"\n").refusal(&["line 2", "quote"]);
}

#[test]
fn trackmates_rows_of_names_and_rows_without_a_position_are_skipped() {
    let file = "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME,RADIUS\n\
                Label,Spot ID,Track ID,X,Y,Z,T,Frame,Radius\nLabel,Spot ID,Track ID,X,Y,Z,T,Frame,R\n\
                ,,,(micron),(micron),(micron),(sec),,(micron)\n\
                ID7,7,0,0,0,0.0,0,0,1\nID8,8,,,,,,,\nID9,9,1,1,0,0,0,0,1\n";
    let run = pairs(file);
    assert!(run.stderr.contains("rows: 2, pairs: 1, rows without a position: 1"), "{}", run.stderr);
    assert_eq!(run.quiet_success(), "frame,a,b\n0,7,9\n");
    assert_eq!(pairs("x,y,r\n0,0,1\n,,1\n1,0,1\n").quiet_success(), "a,b\n0,2\n");
}

#[test]
fn an_empty_field_in_quotes_keeps_its_place_among_spaces() {
    let file = "note x y r mass\n\"\" 0 0 1 0.1\n\"a  b\"   1.5 0 1 0.1\n";
    assert_eq!(pairs(file).quiet_success(), FIRST_TWO);
}

#[test]
fn a_row_that_does_not_line_up_is_refused_with_its_line() {
    let files = [
        ("# x y r\n0 0 1 5\n", "line 2", "the header has 3 fields and this row has 4"),
        ("# x y r mass\n0 0 1\n", "line 2", "the header has 4 fields and this row has 3"),
        ("x y r mass\n0 0 1 5\n0 1 5\n", "line 3", "a value is missing"),
        ("x,y,r,mass\n0,1,5\n0,0,1,5\n", "line 2", "a value is missing"),
        ("Body ID x y r mass\n7 0 0 1 5\n", "line 2", "if a name has a space"),
        ("x y r\n1 0 0 1\n", "line 2", "the header has 3 fields and this row has 4"),
        ("x y r\n\"1\" 0 0 1\n2 0 0 1\n", "line 3", "this one does not"),
        ("x y r m\n\"1\" 0 0 1 5\n\"2\" 0 0 1\n", "line 3", "rows have 5 fields"),
        ("x y r\n0 0 1\n\"2\" 0 0 1\n", "line 3", "this row has 4"),
    ];
    for (file, line, cause) in files {
        pairs(file).refusal(&[line, cause]);
    }
}

#[test]
fn a_row_may_leave_out_a_note() {
    assert_eq!(pairs("x,y,r,note\n0,0,1\n1.5,0,1,tall\n").quiet_success(), FIRST_TWO);
    assert_eq!(pairs("x,y,r,,\n0,0,1\n1.5,0,1\n").quiet_success(), FIRST_TWO);
    assert_eq!(pairs("x,y,r,note\n0,0,1\n1.5,0,1\n").quiet_success(), FIRST_TWO);
    pairs("id,x,y,r,mass\n0,0,1,5\n").refusal(&["line 2", "--columns"]);
}

#[test]
fn a_row_of_units_is_skipped_but_a_row_of_bad_values_is_not() {
    for units in
        ["m,m,m,kg", "\"µm\",\"µm\",\"µm\",\"\"", "[ly],[ly],[ly],[-]", "pixels,pixels,,", "-,-,-,"]
    {
        let file = format!("x,y,r,mass\n{units}\n{}", ROWS.replace(' ', ","));
        assert_eq!(pairs(file).quiet_success(), FIRST_TWO);
    }
    for rows in ["a,NA,NA,NA", "1,m,m,m", "a,-,-,-", "a,0,0,1\nb,m,m,m"] {
        pairs(format!("id,x,y,r\n{rows}\n")).refusal(&["not a number"]);
    }
}

#[test]
fn units_that_differ_are_converted_or_refused() {
    for header in ["x [mm],y [mm],radius [m]", "x/mm,y/cm,r/m", "x,y,r\nmillimetres,mm,m"] {
        let run = pairs_with("--contacts", format!("{header}\n0,0,0.005\n8,0,0.005\n18,0,0.005\n"));
        assert_eq!(run.quiet_success(), "a,b,normal_x,normal_y,depth\n0,1,1,0,2\n");
    }
    assert_eq!(pairs("x (px),y (px),r (pixels)\n0,0,1\n1,0,1\n").quiet_success(), FIRST_TWO);
    for header in ["x (px),y (px),r (mm)", "x,y (m),r (mm)"] {
        pairs(format!("{header}\n0,0,1\n")).refusal(&["line 1", "\"mm\"", "--columns"]);
    }
}

#[test]
fn a_unit_may_follow_an_underscore_and_outlasts_given_names() {
    pairs_with("--within 1", "x,y,z_um\n0,0,1\n0,0,100\n").refusal(&["z varies"]);
    pairs_with("--within 1", "time_s,x,y\n0,0,0\n1,0,0\n").refusal(&["may be the frame"]);
    let file = "x_m,y_cm\n0,0\n0,50\n";
    assert_eq!(pairs_with("--within 1", file).quiet_success(), FIRST_TWO);
    assert_eq!(pairs_with("--within 1 --columns x,y", file).quiet_success(), FIRST_TWO);
    assert_eq!(pairs_with("--within 1 --columns x[m],y[m]", file).quiet_success(), "a,b\n");
}

#[test]
fn rows_that_may_be_no_bodies_of_this_frame_are_refused() {
    pairs_with("--within 1", " ,X,Y\n1,0,0\n2,3,0\nMean,1.5,0\nMax,3,0\n")
        .refusal(&["line 4", "totals"]);
    assert_eq!(pairs_with("--within 1", "id,x,y\nAl,0,0\nMax,0,0\n").success(), "a,b\nAl,Max\n");
    for (names, file) in [("x,y", "0,1\n0.0,0.5\n"), ("-,x,y", ",0,1\n0,0,0\n")] {
        pairs_with(&format!("--within 1 --columns {names}"), file).refusal(&["line 1", "pandas"]);
    }
    pairs_with("--within 1 --columns x,y", "# frame 0\n0 0\n# frame 1\n0.1 0\n")
        .refusal(&["line 3", "another frame"]);
}

#[test]
fn a_diameter_is_twice_a_radius() {
    assert_eq!(pairs("x,y,diameter\n0,0,2\n1.5,0,2\n4,0,2\n").success(), FIRST_TWO);
    pairs("x,y,diameter\n0,0,-2\n").refusal(&["line 2", "diameter is negative (-2)"]);
}

#[test]
fn rivals_for_one_column_must_agree() {
    for (header, rival) in [
        ("x,y,r,diameter", "r and diameter"),
        ("x,y,radius,r", "radius and r"),
        ("x,y,r,pos_x", "x and pos_x"),
    ] {
        pairs(format!("{header}\n0,0,1,7\n")).refusal(&["line 2", rival, "--columns"]);
    }
    let files = [
        "x,y,diameter,r\n0,0,2,1\n1.5,0,1.667,0.833\n",
        "x,y,r,g,b,diameter\n0,0,255,0,0,2\n1.5,0,255,0,0,2\n50,0,255,0,0,2\n",
        "x/L,x,y,r\n0,0,0,1\n9,1.5,0,1\n",
        "particle,track_id,x,y,r\n7,0,0,0,1\n7,1,1.5,0,1\n",
        "x,y,diameter,xmin,ymin,xmax,ymax\n0,0,0,0,0,2,2\n0,0,0,1,1,3,3\n",
        "x,y,r/min,xmin,ymin,xmax,ymax\n0,0,0,0,0,2,2\n0,0,0,1,1,3,3\n",
    ];
    for file in files {
        assert_eq!(pairs(file).quiet_success(), FIRST_TWO, "{file}");
    }
    let both = "step,frame,t,x,y,r\n1,5,1,0,0,1\n1,5,2,1.5,0,1\n";
    pairs(both.replace("\n1,5,2", "\n2,5,2")).refusal(&["line 3", "frame and step disagree"]);
    assert_eq!(pairs(both).quiet_success(), "frame,a,b\n5,0,1\n");
}

#[test]
fn a_step_is_a_frame() {
    for name in ["step", "TimeStep", "Slice"] {
        let run =
            pairs(format!("{name},x,y,radius\n0,0,0,0.5\n0,5,0,0.5\n1,0.01,0,0.5\n1,5.01,0,0.5\n"));
        assert!(run.stderr.contains("frames: 2"), "{}", run.stderr);
        assert_eq!(run.success(), "frame,a,b\n");
    }
}

#[test]
fn a_time_is_the_frame_only_where_ids_repeat() {
    for name in ["t", "Time (s)", "FR"] {
        let file = format!("{name},PersID,x,y,r\n0.5,1,0,0,1\n0.50,2,1,0,1\n1,1,0,0,1\n");
        assert_eq!(pairs(&file).quiet_success(), "frame,a,b\n0.5,1,2\n");
        let run = pairs(file.replace("\n1,1,", "\nnoon,3,9"));
        assert_eq!(run.warning(&[&format!("{name:?} is ignored"), "--columns"]), "a,b\n1,2\n");
        pairs(file.replace("\n1,1,", "\nnoon,1,")).refusal(&["line 4", "time is \"noon\""]);
    }
    pairs("t,x,y,r\n0,0,0,1\n1,1,0,1\n").refusal(&["line 3", "no ids", "--columns"]);
    pairs("t,id,x,y,r\n0,1,0,0,1\n0,2,9,0,1\n1,3,1,0,1\n").refusal(&["line 4", "no id repeats"]);
    assert_eq!(pairs("t,x,y,r\n5,0,0,1\n5.0,1,0,1\n").quiet_success(), FIRST_TWO);
    let named = pairs_with("--columns frame,x,y,r", "t,x,y,r\n0,0,0,1\n1,1,0,1\n");
    assert_eq!(named.quiet_success(), "frame,a,b\n");
}

#[test]
fn a_z_that_varies_needs_an_option() {
    let spheres = "x,y,z,radius\n0,0,0,1\n0,0,1.5,1\n0,0,50,1\n";
    let boxes = "xmin,ymin,zmin,xmax,ymax,zmax\n0,0,0,2,2,2\n0,0,1.5,2,2,3\n0,0,3,2,2,4\n";
    for file in [spheres, boxes] {
        pairs(file).refusal(&["line 3", "z varies", "--2d", "--3d"]);
        assert_eq!(pairs_with("--2d", file).quiet_success(), "a,b\n0,1\n0,2\n1,2\n");
        let contacts = pairs_with("--3d --contacts", file).quiet_success();
        assert_eq!(contacts, "a,b,normal_x,normal_y,normal_z,depth\n0,1,0,0,1,0.5\n");
    }
    assert_eq!(pairs_with("--3d --wrap -,-,0:3.5", boxes).quiet_success(), "a,b\n0,1\n0,2\n");
    assert_eq!(pairs("x,y,z,r\n0,0,2,1\n1,0,2.0,1\n").quiet_success(), FIRST_TWO);
}

#[test]
fn one_radius_for_all() {
    let file = "\"t\",\"id\",\"x\",\"y\"\n\"s\",\"\",\"m\",\"m\"\n0.0,7,0.0,0.0\n0.0,9,0.3,0.0\n";
    assert_eq!(pairs_with("--radius 0.2", file).success(), "a,b\n7,9\n");
    assert_eq!(pairs_with("--radius 0.1", file).success(), "a,b\n");
    pairs(file).refusal(&["no radius column", "--radius"]);
    pairs_with("--radius 1", "speed x\tspeed y\ta\tb\n1\t2\t3\t4\n").refusal(&["no header row"]);
    assert_eq!(pairs_with("--radius 1", "x,y,r\n0,0,0\n1,0,0\n").quiet_success(), FIRST_TWO);
}

#[test]
fn given_names_serve_a_file_with_other_names_or_none() {
    let tops = ["", "# framerate: 25\n", "Who When Across Up Height\n", "A title\n\nx y r a b\n"];
    for (top, separator) in tops.iter().flat_map(|t| [" ", "\t", ",", ", ", ";"].map(|s| (t, s))) {
        let file = format!("{top}1 43 0.0 0.0 183\n2 43 30.0 40.0 171\n").replace(' ', separator);
        let run = pairs_with("--columns id,frame,x,y,- --radius 26", &file);
        assert_eq!(run.quiet_success(), "frame,a,b\n43,1,2\n", "{file}");
    }
    assert_eq!(pairs_with("--columns -,x,y,r", "a;0,5;0;1\nb;2,25;0;1\n").success(), FIRST_TWO);
    assert_eq!(pairs_with("--columns x,y,r,mass", ROWS).warning(&["\"mass\""]), FIRST_TWO);
    let hashes = pairs_with("--columns id,x,y,r", "# a comment\n#1,0,0,1\n#2,1,0,1\n3,9,0,1\n");
    assert_eq!(hashes.quiet_success(), "a,b\n#1,#2\n");
    pairs_with("--columns x,y,r", ROWS).refusal(&["line 1", "--columns names 3 fields"]);
    pairs_with("--columns x,y,r,-,-", ROWS).refusal(&["line 1", "this row has 4"]);
    pairs_with("--columns id,x,y,r", "1,NA,NA,NA\n2,0,0,1\n").refusal(&["line 1", "not a number"]);
    pairs_with("--columns x,y,r", "a,b,c\n").refusal(&["no row has numbers"]);
}

#[test]
fn circles_and_boxes_meet_across_a_seam() {
    let circles = "x,y,r\n-4.5,0,1\n4.5,0,1\n0,-9.5,1\n0,9.5,1\n";
    let run = pairs_with("--wrap -5:5,- --contacts", circles);
    assert_eq!(run.success(), "a,b,normal_x,normal_y,depth\n0,1,-1,0,1\n");
    assert_eq!(pairs_with("--wrap -5:5,-10:10", circles).success(), "a,b\n0,1\n2,3\n");
    let boxes = "xmin,ymin,xmax,ymax\n0,0,1,1\n0,9.5,1,10.5\n";
    assert_eq!(pairs_with("--wrap -,0:10", boxes).success(), FIRST_TWO);
    // `f32` holds these coordinates, but not the end of the range.
    let far = "x,y,r\n0,5400000,0.1\n0,5400100,0.1\n";
    assert_eq!(pairs_with("--wrap -,5400000:5400100.19", far).success(), FIRST_TWO);
    assert_eq!(pairs_with("--wrap -,5400000:5400100.21", far).success(), "a,b\n");
}

#[test]
fn options_that_make_no_sense_are_bad_usage() {
    let usages = [
        "--radius -1",
        "--radius nan",
        "--within 0",
        "--within inf",
        "--within 1 --radius 1",
        "--3d --2d",
        "--columns x,y,frmae,r",
        "--encoding klingon",
        "--wrap 0:1",
        "--wrap 0:1,1:1",
        "--wrap 0:1,0:1,0:1 --2d",
        "--wrap 0:9,0:9 --within 1 --3d",
        "--columns id,x,y",
    ];
    for options in usages {
        let run = pairs_with(options, "x,y,z,r\n0,0,0,1\n");
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{options}");
    }
}
