//! A frame of a file as a picture shows it: in `f32`, near the origin, and seen along z.

use hitgrid::draw::{Painter, Role};
use hitgrid::scenes::Columns;
use hitgrid::{Aabb, Contact, Detector, MAX_COORDINATE, Shape, Strategy, Vec2};

use crate::bodies::{Frame, Recording};
use crate::failure::Failure;
use crate::search::{FoundPair, Searcher, Visitor};

/// Bodies whose median is farther out than this are drawn around the origin, where `f32` keeps their detail.
const FARTHEST_MEDIAN: f64 = 1e4;

#[derive(Default)]
pub struct Sketch {
    columns: Vec<Vec<f32>>,
    pub pairs: usize,
    /// What to add to a caption.
    pub remark: &'static str,
    /// The contacts, if they lie in the plane, and otherwise each body's role.
    contacts: Option<Vec<Contact>>,
    roles: Vec<Role>,
}

impl Visitor for Sketch {
    fn visit<P: FoundPair>(
        &mut self,
        _: &Recording,
        frame: &Frame,
        pairs: &[P],
    ) -> Result<(), Failure> {
        (self.pairs, self.contacts, self.roles) =
            (pairs.len(), P::as_contacts(pairs).map(<[_]>::to_vec), vec![Role::Body; frame.len()]);
        pairs.iter().flat_map(P::bodies).for_each(|body| self.roles[body] = Role::BodyInContact);
        Ok(())
    }
}

impl Sketch {
    /// The frame must have a body.
    pub fn of(
        searcher: &mut Searcher,
        recording: &Recording,
        frame: &Frame,
    ) -> Result<Self, Failure> {
        let is_boxes = recording.description.contents.is_boxes();
        let exact = if is_boxes {
            recording.planar::<4>(frame).to_vec()
        } else {
            recording.planar::<3>(frame).to_vec()
        };
        let [x, y] = [0, 1].map(|axis| {
            let median =
                *exact[axis].to_vec().select_nth_unstable_by(frame.len() / 2, f64::total_cmp).1;
            if median.abs() > FARTHEST_MEDIAN { median.round() } else { 0.0 }
        });
        let origins = if is_boxes { [x, y, x, y] } else { [x, y, 0.0, 0.0] };
        let narrowed = |(column, origin): (&[f64], f64)| {
            column
                .iter()
                .map(|value| ((value - origin) as f32).clamp(-MAX_COORDINATE, MAX_COORDINATE))
                .collect()
        };
        let remark = if recording.description.space.is_3d { ", seen along z" } else { "" };
        let mut sketch = Self {
            columns: exact.into_iter().zip(origins).map(narrowed).collect(),
            remark,
            ..Self::default()
        };
        searcher.search(recording, frame, &mut sketch).map(|_| sketch)
    }

    pub fn columns(&self) -> Columns<'_> {
        let column = |index: usize| self.columns[index].as_slice();
        match self.columns.len() {
            3 => Columns::Circles(std::array::from_fn(column)),
            _ => Columns::Boxes(std::array::from_fn(column)),
        }
    }

    /// Draws a strategy's cells or nodes, unless the bodies are too crowded for it in `f32`.
    pub fn paint_regions(&self, painter: &mut Painter, strategy: Strategy) {
        let mut detector = Detector::new(strategy);
        if detector.candidates(self.columns().into()).is_ok() {
            painter.regions(&detector);
        }
    }

    pub fn paint(&self, painter: &mut Painter) {
        if let Some(contacts) = &self.contacts {
            painter.bodies(self.columns().into(), contacts);
            return;
        }
        for (body, &role) in self.roles.iter().enumerate() {
            let value = |column: usize| self.columns[column][body];
            let corner = Vec2::new(value(0), value(1));
            match self.columns.len() {
                3 => painter.shape(&Shape::circle(value(2)), corner, role),
                _ => painter.shape(
                    &Shape::aabb(Aabb::new(corner, [value(2), value(3)])),
                    Vec2::ZERO,
                    role,
                ),
            };
        }
    }
}
