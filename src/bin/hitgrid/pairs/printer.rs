//! Printing pairs as CSV.

use std::io::{self, Write};

use hitgrid::{BodyIndex, Contact, Pair, PointPair};

use crate::bodies::{Frame, Recording};
use crate::failure::{Failure, note};
use crate::output::Stdout;

/// A pair, as one of the searches gives it.
pub trait PrintablePair {
    fn bodies(&self) -> [BodyIndex; 2];

    /// Writes the fields of `--contacts`, each after a comma.
    fn write_contact(&self, _cutoff: f64, _out: &mut Stdout) -> io::Result<()> {
        Ok(())
    }
}

impl PrintablePair for Pair {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }
}

impl PrintablePair for Contact {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }

    fn write_contact(&self, _: f64, out: &mut Stdout) -> io::Result<()> {
        // Adding zero turns -0 into 0.
        write!(out, ",{},{},{}", self.normal.x + 0.0, self.normal.y + 0.0, self.depth)
    }
}

impl<const D: usize> PrintablePair for PointPair<D, f64> {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }

    /// Treats the points as circles or spheres whose diameter is the cutoff.
    fn write_contact(&self, cutoff: f64, out: &mut Stdout) -> io::Result<()> {
        for (axis, offset) in self.offset.into_iter().enumerate() {
            let normal =
                if self.distance > 0.0 { offset / self.distance } else { f64::from(axis == 0) };
            write!(out, ",{}", normal + 0.0)?;
        }
        write!(out, ",{}", cutoff - self.distance)
    }
}

pub struct Printer<'a> {
    recording: &'a Recording,
    with_contacts: bool,
    out: Stdout,
    pairs: usize,
}

impl<'a> Printer<'a> {
    /// Creates a printer and writes the header row.
    pub fn new(recording: &'a Recording, with_contacts: bool) -> Result<Self, Failure> {
        let frame = if recording.frame_labels.is_some() { "frame," } else { "" };
        let contact = match (with_contacts, recording.options.is_3d) {
            (false, _) => "",
            (true, false) => ",normal_x,normal_y,depth",
            (true, true) => ",normal_x,normal_y,normal_z,depth",
        };
        let mut out = Stdout::default();
        writeln!(out, "{frame}a,b{contact}").map_err(Failure::stdout)?;
        Ok(Self { recording, with_contacts, out, pairs: 0 })
    }

    pub fn frame(&mut self, frame: &Frame, pairs: &[impl PrintablePair]) -> Result<(), Failure> {
        self.pairs += pairs.len();
        let mut order = sorted_order(pairs, frame.len());
        order.try_for_each(|at| self.row(frame, &pairs[at])).map_err(Failure::stdout)
    }

    #[inline]
    fn row(&mut self, frame: &Frame, pair: &impl PrintablePair) -> io::Result<()> {
        let Self { recording, with_contacts, out, .. } = self;
        let [a, b] = pair.bodies().map(|body| recording.ids(frame)[body.get()]);
        if let Some(labels) = &recording.frame_labels {
            labels.write(frame.number, out)?;
            out.write_all(b",")?;
        }
        recording.id_labels.write(a, out)?;
        out.write_all(b",")?;
        recording.id_labels.write(b, out)?;
        if *with_contacts {
            pair.write_contact(recording.options.within.unwrap_or_default(), out)?;
        }
        out.write_all(b"\n")
    }

    /// Prints what is still held, and the summary.
    pub fn finish(self) -> Result<(), Failure> {
        let Self { recording, out, pairs, .. } = self;
        out.finish()?;
        let (frames, rows) =
            (recording.frames.len(), recording.frames.iter().map(Frame::len).sum::<usize>());
        match recording.frame_labels {
            Some(_) => note(format_args!("frames: {frames}, rows: {rows}, pairs: {pairs}")),
            None => note(format_args!("bodies: {rows}, pairs: {pairs}")),
        }
        Ok(())
    }
}

/// The indices of the pairs, sorted by (a, b). That is also the order of their ids, since a frame's
/// bodies are sorted by id.
///
/// This is a counting sort by `a`, then a comparison sort by `b` within each run. Sorting indices
/// takes a fifth of the memory of a sorted copy.
fn sorted_order(pairs: &[impl PrintablePair], bodies: usize) -> impl Iterator<Item = usize> {
    let mut next = vec![0u32; bodies];
    pairs.iter().for_each(|pair| next[pair.bodies()[0]] += 1);
    let mut start = 0;
    next.iter_mut().for_each(|count| start += std::mem::replace(count, start));
    let mut order = vec![0u32; pairs.len()];
    for (at, [a, _]) in (0..).zip(pairs.iter().map(PrintablePair::bodies)) {
        order[next[a] as usize] = at;
        next[a] += 1;
    }
    let pair = |at: &u32| pairs[*at as usize].bodies();
    for partners in order.chunk_by_mut(|first, second| pair(first)[0] == pair(second)[0]) {
        partners.sort_unstable_by_key(|at| pair(at)[1]);
    }
    order.into_iter().map(|at| at as usize)
}
