//! Fair timing: contenders take turns on each frame, must agree, and are judged by the median.

use std::time::{Duration, Instant};

use crate::{peers, turns};

/// A race runs at least this many frames after the first, which is not counted.
const LEAST_FRAMES: usize = 7;
const MOST_FRAMES: usize = 501;
/// Past the least number of frames, a race stops after this long.
const BUDGET: Duration = Duration::from_secs(6);

/// One contender's time for a frame, and how many things it found.
#[derive(Clone, Copy)]
pub struct Lap {
    pub time: Duration,
    pub found: usize,
}

pub fn timed(work: impl FnOnce() -> usize) -> Lap {
    let started = Instant::now();
    let found = std::hint::black_box(work());
    Lap { time: started.elapsed(), found }
}

/// A contender's time for a typical frame.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub name: &'static str,
    pub ms: f64,
}

type Run<'a, State> = Box<dyn FnMut(&State) -> Lap + 'a>;

pub struct Race<'a, State> {
    state: State,
    step: fn(&mut State),
    contenders: Vec<(&'static str, Run<'a, State>)>,
    must_agree: bool,
    budget: Duration,
}

impl<'a, State> Race<'a, State> {
    /// `step` moves the state on between frames, and is not timed.
    pub fn new(state: State, step: fn(&mut State)) -> Self {
        Self { state, step, contenders: Vec::new(), must_agree: true, budget: BUDGET }
    }

    /// For contenders that do different work, and so find different things.
    pub fn unlike(self) -> Self {
        Self { must_agree: false, ..self }
    }

    /// Stops sooner, or later, than a race usually does.
    pub fn within(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    pub fn with(self, name: &'static str, mut work: impl FnMut(&State) -> usize + 'a) -> Self {
        self.with_own_clock(name, move |state| timed(|| work(state)))
    }

    /// For a contender that times only a part of what it does.
    pub fn with_own_clock(
        mut self,
        name: &'static str,
        run: impl FnMut(&State) -> Lap + 'a,
    ) -> Self {
        self.contenders.push((name, Box::new(run)));
        self
    }

    /// The medians, in the order that the contenders were added.
    pub fn run(self) -> Vec<Time> {
        let budget = self.budget;
        let goes_on =
            |frames, spent| frames < LEAST_FRAMES || frames < MOST_FRAMES && spent < budget;
        self.run_while(goes_on, |times| {
            times.sort_unstable();
            times[times.len() / 2]
        })
    }

    /// The means over a fixed number of frames, for work that only some frames do, which a median
    /// would leave out.
    pub fn means(self, count: usize) -> Vec<Time> {
        self.run_while(
            |frames, _| frames < count,
            |times| times.iter().sum::<Duration>() / count as u32,
        )
    }

    fn run_while(
        mut self,
        goes_on: impl Fn(usize, Duration) -> bool,
        summarize: impl Fn(&mut [Duration]) -> Duration,
    ) -> Vec<Time> {
        self.frame(0);
        let started = Instant::now();
        let mut frames = Vec::new();
        while goes_on(frames.len(), started.elapsed()) {
            (self.step)(&mut self.state);
            frames.push(self.frame(frames.len() + 1));
        }
        let summary = |(contender, &(name, _)): (usize, &(&'static str, _))| {
            let mut times: Vec<Duration> = frames.iter().map(|laps| laps[contender].time).collect();
            Time { name, ms: summarize(&mut times).as_secs_f64() * 1e3 }
        };
        self.contenders.iter().enumerate().map(summary).collect()
    }

    fn frame(&mut self, number: usize) -> Vec<Lap> {
        let order = turns::shuffled(self.contenders.len(), number);
        let mut laps = vec![Lap { time: Duration::ZERO, found: 0 }; order.len()];
        for at in order {
            laps[at] = self.contenders[at].1(&self.state);
        }
        if self.must_agree {
            let found = |at: usize| (self.contenders[at].0, laps[at].found);
            (1..laps.len()).for_each(|at| peers::assert_agree(found(0), found(at)));
        }
        laps
    }
}

/// The fastest of the named contenders, if any of them ran.
pub fn fastest(times: &[Time], names: &[&str]) -> Option<Time> {
    let named = times.iter().filter(|time| names.contains(&time.name));
    named.copied().min_by(|a, b| a.ms.total_cmp(&b.ms))
}
