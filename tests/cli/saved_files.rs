//! Files as people save them give the clean file's result, or a message with the cause and line.

use crate::support::{hitgrid, pairs, pairs_with};

pub const CLEAN: &str = "id,x,y,radius\nZoë,1200.5,-2,1.5\nb,1202.5,-2,1\nc,0,0,1\n";
const ANSWER: &str = "a,b,normal_x,normal_y,depth\nZoë,b,1,0,0.5\n";

#[track_caller]
fn reads_as_clean(file: impl AsRef<[u8]>) {
    let run = hitgrid(&["pairs", "-", "--contacts"], &file);
    assert_eq!(run.stdout, ANSWER, "{}{}", run.stderr, String::from_utf8_lossy(file.as_ref()));
}

pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn any_separator_and_padding() {
    for separator in [",", ";", "\t", "|", " , ", ",\u{A0}", "   "] {
        reads_as_clean(CLEAN.replace(',', separator));
    }
}

#[test]
fn any_line_end() {
    for end in ["\r\n", "\r", "\n\n", "\r\r\n", ",\n", "\n,,,\n  \n", "\n# a comment\n"] {
        reads_as_clean(CLEAN.replace('\n', end));
    }
    reads_as_clean(CLEAN.trim_end());
}

#[test]
fn any_encoding() {
    let marked = format!("\u{FEFF}{CLEAN}");
    reads_as_clean(&marked);
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        reads_as_clean(utf16(&marked.replace('\n', "\r\n"), bytes_of));
        pairs(utf16(CLEAN, bytes_of)).refusal(&["--encoding utf-16le"]);
    }
    assert_eq!(
        pairs_with("--contacts --encoding utf-16be", utf16(CLEAN, u16::to_be_bytes)).success(),
        ANSWER
    );
    assert_eq!(pairs_with("--contacts --encoding latin1", marked).success(), ANSWER);
}

#[test]
fn bytes_that_do_not_decode_matter_only_where_the_text_is_used() {
    let notes = b"x (\xB5m);y (\xB5m);r;caf\xE9\n\xB5m;\xB5m;;\n0;0;1;caf\xE9\n1;0;1;\n";
    assert_eq!(pairs(notes).quiet_success(), "a,b\n0,1\n");
    let ids = b"id,x,y,r\n0,0,0,1\n\xDF\xED,1,0,1\n";
    pairs(ids).refusal(&["line 3", "--encoding"]);
    assert_eq!(pairs_with("--encoding windows-1251", ids).quiet_success(), "a,b\n0,Ян\n");
    let units = b"x (\xB5m),y (\xB5m),r (mm)\n0,0,1\n1500,0,1\n";
    pairs(units).refusal(&["line 1", "--encoding"]);
    assert_eq!(pairs_with("--encoding windows-1252", units).quiet_success(), "a,b\n0,1\n");
}

#[test]
fn bytes_that_are_not_text_are_refused() {
    pairs(b"\xFF\xFE\0\0x\0\0\0").refusal(&["UTF-32"]);
    pairs(b"\xEF\xBB\xBFx,y,r\n0,0,1\n0,0,\xFF\n").refusal(&["line 3", "not valid UTF-8"]);
}

#[test]
fn quotes_around_every_field() {
    for separator in ["\",\"", "\", \"", "\";\""] {
        let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', separator));
        reads_as_clean(CLEAN.lines().map(quoted).collect::<String>());
    }
}

#[test]
fn a_space_before_quotes_that_hold_a_separator_or_a_quote() {
    reads_as_clean(CLEAN.replace("1200.5", " \"1200,5\"").replace("1.5", "  \"1,5\" "));
    let file = "x,y,r,id\n0,0,1,\"Lee, \"\"Al\"\", Jr\"\n0,0,1,\"b\"\n";
    for file in [file, &file.replace("1,\"", "1, \"")] {
        assert_eq!(pairs(file).success(), "a,b\n\"Lee, \"\"Al\"\", Jr\",b\n");
    }
}

#[test]
fn headers_in_any_case_order_and_common_name() {
    for header in ["ID,X,Y,R", "Body ID,center_x,center_y,Radius (m)", "# id,x [m],y [m],r"] {
        reads_as_clean(CLEAN.replace("id,x,y,radius", header));
    }
    reads_as_clean(
        "r,g,b,note,y,radius,x,id\n255,0,0,\"a,\nb\",-2,1.5,1200.5,Zoë\n0,0,0,,-2,1,1202.5,b\n",
    );
    for header in ["xmin,ymin,xmax,ymax", "minX,minY,maxX,maxY", "Min X,Min Y,Max X,Max Y"] {
        assert_eq!(pairs(format!("{header}\n0,0,2,2\n1,1,3,3\n")).success(), "a,b\n0,1\n");
    }
}

#[test]
fn a_title_above_the_header() {
    for title in ["Survey 5\" tubes\n\n", "sep=,\n", "x y radius of each body\n", "\"Open;quote\n"]
    {
        reads_as_clean(format!("{title}{CLEAN}"));
    }
    reads_as_clean(format!("```csv\n{CLEAN}```\n"));
}

#[test]
fn numbers_in_local_forms() {
    let semicolons = CLEAN.replace(',', ";");
    reads_as_clean(semicolons.replace('.', ","));
    for form in
        ["1.200,5", "1 200,5", "1\u{A0}200,5", "1'200.5", "1,200.5", "1,2005E+03", "+1200.5"]
    {
        reads_as_clean(semicolons.replace("1200.5", form));
    }
    reads_as_clean(semicolons.replace("1.5", "1,500").replace(".5", ",500"));
    reads_as_clean(CLEAN.replace("1.5", "\"1,5\"").replace('-', "−"));
    reads_as_clean(CLEAN.replace("1.5", "1.500").replace(".5,", ".500,"));
}

#[test]
fn a_mark_that_could_be_decimal_or_thousands_is_refused() {
    pairs("x,y,r\n0,0,1\n\"1,234\",0,1\n").refusal(&["line 3", "\"1,234\" is ambiguous"]);
    pairs("x;y;r\n1,234;0;1\n0.5;0;1\n").refusal(&["line 2", "\"1,234\" is ambiguous"]);
    pairs("xmin;ymin;xmax;ymax\n0;1,000.5;1;1,002\n").refusal(&["\"1,002\" is ambiguous"]);
    pairs("x;y;r\n1.234;0;1\n0,5;0;1\n").refusal(&["line 2", "\"1.234\" is ambiguous"]);
}

#[test]
fn a_bad_row_is_refused_with_its_line_and_cause() {
    let rows = [
        ("2,NaN,0,1", "x is \"NaN\", which is not a finite number"),
        ("2,0,n/a,1", "y is \"n/a\", which is not a number"),
        ("2,1.2.3,0,1", "not a number"),
        ("2,12 34,0,1", "not a number"),
        ("2,0,,1", "y is empty"),
        (",0,0,1", "id is empty"),
        ("2,0,0", "radius is missing"),
        ("2,0,5,0,5,1", "the header has 4 fields and this row has 6"),
        ("2,0,0,-1", "radius is negative"),
        ("2,3e38,0,1", "coordinate limit"),
        ("1,5,5,1", "the id \"1\" is repeated; it is also on line 3"),
        ("2,0,0,1,\"open\n3,0,0,1", "a quote is never closed"),
        ("Total,9,9,2", "a row of totals"),
    ];
    for (row, cause) in rows {
        for end in ["\n", "\r\n", "\r"] {
            let file = format!("Title\nid,x,y,radius\n1,0,0,\"1\n\"\n\n{row}\n").replace('\n', end);
            pairs(file).refusal(&["standard input, line 6: ", cause]);
        }
    }
    pairs("min_x,min_y,max_x,max_y\n0,2,1,1\n")
        .refusal(&["line 2", "min_y (2) is above max_y (1)"]);
    pairs("frame,id,x,y,r\n1,a,0,0,1\n2,a,0,0,1\n1,a,0,0,1\n").refusal(&["line 4", "in frame 1"]);
}

#[test]
fn a_bad_header_is_refused_with_what_was_expected() {
    pairs("").refusal(&["empty", "x,y,radius or min_x,min_y,max_x,max_y"]);
    pairs("1,0,0,1\n").refusal(&["line 1", "no header row"]);
    pairs("Title\nid;x;y\n").refusal(&["line 2", "no radius column"]);
    pairs("x,y,r,X\n").refusal(&["columns 1 and 4 are both x"]);
    pairs("x,y,r,xmin,ymin,xmax,ymax\n").refusal(&["has both"]);
    pairs(b"PK\x03\x04").refusal(&["save it as CSV"]);
}

#[test]
fn lines_are_counted_across_the_chunks_of_a_long_file() {
    // Rows of 9 bytes put a chunk's end at each place in a row for one of the paddings.
    let rows = "0,0,1,a\r\n".repeat(470_000);
    for padding in 0..9 {
        let file = format!("{}x,y,r,n\r\n{rows}0,0,-1\r\n", " ".repeat(padding));
        pairs(file).refusal(&["line 470002: radius is negative"]);
    }
    // In UTF-16, one byte of this letter is that of a line end.
    let file = format!("x,y,r,n\r\n{}0,0,-1\r\n", rows.replace('a', "上"));
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        pairs(utf16(&format!("\u{FEFF}{file}"), bytes_of))
            .refusal(&["line 470002: radius is negative"]);
    }
}
