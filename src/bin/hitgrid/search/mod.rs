//! Searching a frame of a file, in `f64`, with the engine that suits its bodies and its cell.

mod found;
mod method;

use std::ops::Range;

pub use found::FoundPair;
use found::{BoxContact, nearest_images};
use hitgrid::{Bodies, Contact, Detector, PointSearch, Reach, Wrap};
pub use method::{Method, MethodStats};

use crate::bodies::{Cell, Frame, Recording};
use crate::engine::Engine;
use crate::failure::Failure;

/// Takes a frame's pairs, whichever search found them.
pub trait Visitor {
    fn visit<P: FoundPair>(
        &mut self,
        recording: &Recording,
        frame: &Frame,
        pairs: &[P],
    ) -> Result<(), Failure>;
}

impl Visitor for () {
    fn visit<P: FoundPair>(&mut self, _: &Recording, _: &Frame, _: &[P]) -> Result<(), Failure> {
        Ok(())
    }
}

pub struct Searcher {
    method: Method,
    /// Whether the point search finds normals and depths too, as the detector always does.
    with_contacts: bool,
    detector: Detector,
    flat: PointSearch<2, f64>,
    solid: PointSearch<3, f64>,
}

impl Searcher {
    pub fn new(engine: Engine, method: Method, with_contacts: bool) -> Result<Self, Failure> {
        let detector = engine.detector(method.strategy().unwrap_or_default())?;
        Ok(Self {
            method,
            with_contacts,
            detector,
            flat: engine.point_search()?,
            solid: engine.point_search()?,
        })
    }

    pub fn search(
        &mut self,
        recording: &Recording,
        frame: &Frame,
        visitor: &mut impl Visitor,
    ) -> Result<MethodStats, Failure> {
        let (description, periods) = (&recording.description, recording.cell(frame).periods());
        let job = Job { recording, frame, with_contacts: self.with_contacts };
        match (description.contents.is_boxes(), description.space.is_3d, periods) {
            (true, _, None) => {
                let cause = format_args!(
                    "boxes need an upright cell, but it is tilted{}; give --wrap",
                    recording.place(frame)
                );
                Err(Failure::in_file(&description.contents.file, cause))
            }
            (true, _, Some(periods)) => job.with_detector(&mut self.detector, periods, visitor),
            (false, false, Some(periods)) if self.method != Method::Points => {
                job.with_detector(&mut self.detector, periods, visitor)
            }
            (false, false, _) => {
                job.with_point_search(&mut self.flat, recording.planar(frame), visitor)
            }
            (false, true, _) => {
                let ([xs, ys], [zs]) = (recording.planar(frame), recording.heights(frame));
                job.with_point_search(&mut self.solid, [xs, ys, zs], visitor)
            }
        }
    }
}

struct Job<'a> {
    recording: &'a Recording,
    frame: &'a Frame,
    with_contacts: bool,
}

impl Job<'_> {
    fn with_detector(
        &self,
        detector: &mut Detector,
        ranges: [Option<Range<f64>>; 3],
        visitor: &mut impl Visitor,
    ) -> Result<MethodStats, Failure> {
        let &Self { recording, frame, .. } = self;
        let refusal = |error| recording.refusal(frame, &error);
        let bodies = if recording.description.contents.is_boxes() {
            let [min_x, min_y, max_x, max_y] = recording.planar(frame);
            Bodies::boxes_f64(min_x, min_y, max_x, max_y)
        } else {
            let [xs, ys, radii] = recording.planar(frame);
            Bodies::circles_f64(xs, ys, radii)
        };
        let [x, y, z] = ranges.map(|range| range.map(|range| range.end - range.start));
        detector.set_wrap(Wrap::of_periods([x, y]).map_err(refusal)?);
        let contacts = detector.contacts(bodies).map_err(refusal)?;
        if !recording.description.space.is_3d {
            visitor.visit(recording, frame, contacts)?;
            return Ok(detector.stats().into());
        }
        let heights = recording.heights(frame);
        let contacts =
            Vec::from_iter(contacts.iter().filter_map(|&planar| in_space(planar, heights, z)));
        visitor.visit(recording, frame, &contacts)?;
        Ok(MethodStats { contacts: contacts.len(), ..detector.stats().into() })
    }

    fn with_point_search<const D: usize>(
        &self,
        search: &mut PointSearch<D, f64>,
        centers: [&[f64]; D],
        visitor: &mut impl Visitor,
    ) -> Result<MethodStats, Failure> {
        let &Self { recording, frame, with_contacts } = self;
        let refusal = |error| recording.refusal(frame, &error);
        let (cell, [.., radii], cutoff) = (
            recording.cell(frame),
            recording.planar::<3>(frame),
            recording.description.options.within,
        );
        match cell.periods() {
            Some(periods) => search
                .set_periods(std::array::from_fn(|axis| periods[axis].clone()))
                .map_err(refusal)?,
            None => search.set_cell(cell.for_search().map_err(refusal)?),
        }
        let farthest = cutoff.unwrap_or_else(|| 2.0 * radii.iter().copied().fold(0.0, f64::max));
        // The margin covers the rounding of the width.
        let has_images = 2.001 * farthest > cell.least_width();
        let reach = match cutoff {
            Some(cutoff) if has_images => {
                Reach::Cutoff(cutoff.min(farthest_nearest_image(cell, centers)))
            }
            Some(cutoff) => Reach::Cutoff(cutoff),
            None => Reach::Radii(radii),
        };
        let mut near = search.within_reach(centers, reach).map_err(refusal)?;
        let contacts = match (with_contacts, cutoff) {
            (false, _) => self.deliver(near.pairs().map_err(refusal)?, has_images, visitor),
            (true, Some(_)) => {
                self.deliver(near.pairs_with_offsets().map_err(refusal)?, has_images, visitor)
            }
            (true, None) => self.deliver(near.contacts().map_err(refusal)?, has_images, visitor),
        }?;
        Ok(MethodStats { contacts, ..search.stats().into() })
    }

    /// Returns the number of pairs.
    fn deliver<P: FoundPair>(
        &self,
        pairs: &[P],
        has_images: bool,
        visitor: &mut impl Visitor,
    ) -> Result<usize, Failure> {
        let nearest = has_images.then(|| nearest_images(pairs));
        let pairs = nearest.as_deref().unwrap_or(pairs);
        visitor.visit(self.recording, self.frame, pairs).map(|()| pairs.len())
    }
}

/// A distance within which every pair has an image. A longer cutoff would only add images.
fn farthest_nearest_image<const D: usize>(cell: &Cell, centers: [&[f64]; D]) -> f64 {
    let (edges, periodic_axes) = cell.edges();
    let extent = |column: &[f64]| {
        column.iter().copied().fold(f64::MIN, f64::max)
            - column.iter().copied().fold(f64::MAX, f64::min)
    };
    let across_open_axes =
        if periodic_axes < D { centers.map(extent).iter().sum::<f64>().max(0.0) } else { 0.0 };
    0.501 * edges + across_open_axes
}

/// The contact of two boxes that overlap as seen along z, if they overlap in z too.
fn in_space(
    planar: Contact,
    [lows, highs]: [&[f64]; 2],
    period: Option<f64>,
) -> Option<BoxContact> {
    let (up, down) = (highs[planar.a] - lows[planar.b], highs[planar.b] - lows[planar.a]);
    let shift = period.map_or(0.0, |period| ((up - down) / (2.0 * period)).round() * period);
    let (up, down) = (up - shift, down + shift);
    (up > 0.0 && down > 0.0)
        .then_some(BoxContact { planar, rise: if up <= down { up } else { -down } })
}
