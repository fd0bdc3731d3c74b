//! A call through the C interface against the same call in Rust, on one thread.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::time::Instant;

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Detector, PointSearch};
use hitgrid_c::*;

const ROUNDS: usize = 301;

/// The two take turns, and must find as many.
fn compare(job: &str, mut in_rust: impl FnMut() -> usize, mut in_c: impl FnMut() -> usize) {
    let timed = |call: &mut dyn FnMut() -> usize| {
        let started = Instant::now();
        (call(), started.elapsed().as_secs_f64())
    };
    let ratio = |_| {
        let (rust, c) = (timed(&mut in_rust), timed(&mut in_c));
        assert_eq!(rust.0, c.0);
        c.1 / rust.1
    };
    let mut ratios = Vec::from_iter((0..ROUNDS).map(ratio));
    ratios.sort_by(f64::total_cmp);
    println!("{job}: C takes {:.3} times as long", ratios[ROUNDS / 2]);
}

/// The result of a call that must succeed.
fn result<T>(call: impl FnOnce(*mut T) -> HitgridStatus) -> T {
    let mut place = MaybeUninit::uninit();
    assert_eq!(call(place.as_mut_ptr()), HitgridStatus::Ok);
    // SAFETY: a call that succeeds writes its result.
    unsafe { place.assume_init() }
}

fn main() {
    hitgrid::keep_work_on_this_thread(true);
    for count in [1_000, 100_000] {
        let scene = Scene::new(SceneKind::Uniform, count, 1).expect("the count is valid");
        let columns = scene.columns();
        let [xs, ys, radii] = [0, 1, 2].map(|column| columns.as_slice()[column]);
        let [x, y, sizes] = [xs, ys, radii].map(|column| hitgrid_floats(column.as_ptr(), 0));
        let bodies = HitgridBodies { count, x, y, radii: sizes, ..Default::default() };
        let query = HitgridQuery {
            points: HitgridPoints { count, x, y, ..Default::default() },
            cutoff: 5.0,
            ..Default::default()
        };
        let (mut detector, mut search, mut c_detector, mut c_search) =
            (Detector::default(), PointSearch::<2>::new(), null_mut(), null_mut());
        // SAFETY: the columns outlive the calls, and the handles are checked by their first use.
        unsafe {
            hitgrid_detector_new(c"auto".as_ptr(), &mut c_detector);
            hitgrid_search_new(2, &mut c_search);
            hitgrid_detector_set_threads(c_detector.as_mut(), 1);
            hitgrid_search_set_threads(c_search.as_mut(), 1);
            compare(
                &format!("contacts of {count} circles"),
                || detector.circles(xs, ys, radii).map_or(0, <[_]>::len),
                || {
                    result(|place| {
                        hitgrid_detector_contacts(c_detector.as_mut(), Some(&bodies), place)
                    })
                    .count
                },
            );
            compare(
                &format!("pairs of {count} points"),
                || {
                    search
                        .within([xs, ys], 5.0)
                        .and_then(|mut near| near.pairs_with_offsets().map(<[_]>::len))
                        .unwrap_or(0)
                },
                || {
                    result(|place| hitgrid_search_offsets(c_search.as_mut(), Some(&query), place))
                        .count
                },
            );
            hitgrid_detector_free(Some(Box::from_raw(c_detector)));
            hitgrid_search_free(Some(Box::from_raw(c_search)));
        }
    }
}
