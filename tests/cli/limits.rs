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

#[test]
fn a_header_past_the_limit_is_refused_and_one_at_it_is_read() {
    let below = |titles: usize| format!("{}x,y,r\n", "title\n".repeat(titles));
    assert_eq!(pairs(below(999)).success(), "a,b\n");
    pairs(below(1000)).refusal(&["no header row within the limit of 1000 lines"]);
}

/// Tracy's threads would take much of the address space that this allows.
#[test]
#[cfg(all(target_os = "linux", not(feature = "tracy")))]
fn bench_holds_a_crowded_frame_for_one_strategy_at_a_time() {
    // The contacts take 90 MB for each of five strategies.
    let script = "ulimit -v 400000; (echo x,y,r; yes 0,0,1 | head -n 3000) | \
                  MALLOC_ARENA_MAX=1 \"$0\" bench --input - --threads 1";
    let args = ["-c", script, env!("CARGO_BIN_EXE_hitgrid")];
    let run = std::process::Command::new("sh").args(args).output().unwrap();
    let table = String::from_utf8_lossy(&run.stdout);
    let complete = table.lines().filter(|row| row.ends_with(" 4,498,500")).count();
    assert_eq!(complete, 5, "{table}{}", String::from_utf8_lossy(&run.stderr));
}
