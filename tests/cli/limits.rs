//! Input past a limit is refused, with the limit named.

use crate::support::{hitgrid, pairs};

const LINE_LIMIT: usize = 1 << 20;

#[test]
fn a_line_past_the_limit_is_refused_and_one_below_it_is_read() {
    let with_note = |bytes: usize| format!("x,y,r,note\n0,0,1,{}\n0,0,1,\n", "n".repeat(bytes));
    assert_eq!(pairs(with_note(LINE_LIMIT - 10)).success(), "a,b\n0,1\n");
    pairs(with_note(LINE_LIMIT + 10)).refusal(&["line 2", "longer than the limit of 1048576"]);
    pairs(vec![0; 5 * LINE_LIMIT]).refusal(&["line 1", "longer than the limit"]);
}

#[test]
fn an_open_quote_does_not_swallow_a_large_file() {
    let file = format!("x,y,r,note\n0,0,1,\"open\n{}", "0,0,1,\n".repeat(LINE_LIMIT / 4));
    pairs(file).refusal(&["line 2", "a quote is not closed"]);
}

#[test]
fn too_many_columns_are_refused() {
    pairs(format!("x,y,r\n0,0,1{}\n", ",".repeat(70_000))).refusal(&["line 2", "more columns"]);
}

#[test]
#[ignore = "slow without --release"]
fn too_many_rows_are_refused() {
    let file = format!("x,y,r\n{}", "0,0,0\n".repeat(10_000_001));
    pairs(file).refusal(&["line 10000002", "more rows than the limit of 10000000"]);
}

#[test]
#[ignore = "slow without --release"]
fn two_hundred_thousand_coincident_bodies_are_refused() {
    let file = format!("x,y,r\n{}", "7,7,1\n".repeat(200_000));
    for strategy in crate::support::STRATEGIES {
        hitgrid(&["pairs", "-", "--strategy", strategy], &file).refusal(&["limit of 50000000"]);
    }
}

#[test]
fn a_frame_past_the_pair_limit_is_named_and_nothing_is_printed() {
    let file = format!("frame,x,y,r\n{}{}", "1,0,0,1\n".repeat(2), "2,0,0,1\n".repeat(50));
    let run = hitgrid(&["pairs", "-", "--pair-limit", "1000"], file);
    run.refusal(&["limit of 1000 in frame 2", "--pair-limit"]);
}
