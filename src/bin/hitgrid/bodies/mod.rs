//! A file of bodies, given as parts of whole frames that are ready for a search.
//!
//! Some things depend on the whole file: whether its frames are in order, whether z varies, and whether
//! its ids are numbers. So a long file is surveyed first, up to the most rows that could be held, and then
//! read again from its start, a part at a time.

mod cell;
mod fields;
mod formats;
mod frames;
mod labels;
mod options;
mod recording;
mod rows;
mod schema;
mod survey;

use std::path::Path;
use std::rc::Rc;

pub use cell::Cell;
use formats::{Contents, Framing, Time};
pub use options::Options;
pub use recording::{Frame, Recording};
use rows::{Disorder, MAX_ROWS, Parts};
use survey::{Space, Survey};

use crate::failure::{Failure, warn};
use crate::input::Input;

/// What holds for all parts of a file.
#[derive(Debug)]
pub struct Description {
    pub contents: Contents,
    pub options: Options,
    pub space: Space,
    has_text_ids: bool,
    /// Whether `--wrap` has been found to differ from a frame's own cell.
    has_warned_of_wrap: std::cell::Cell<bool>,
}

impl Description {
    pub fn has_frames(&self) -> bool {
        self.contents.framing != Framing::OneFrame
    }

    /// Whether the strategies can search it. They take boxes, and circles in an upright cell.
    pub fn suits_strategies(&self) -> bool {
        self.contents.is_boxes() || !self.space.is_3d && !self.space.is_tilted
    }

    /// The cell to search a frame in, given its own.
    fn cell(&self, own: Cell) -> Option<Cell> {
        let in_space = |cell: Cell| if self.space.is_3d { Some(cell) } else { cell.flattened() };
        let Some(wrap) = &self.options.wrap else { return in_space(own) };
        let given = in_space(Cell::upright(&wrap.periods))?;
        let differs = in_space(own)
            .is_none_or(|own| !own.is_open() && !given.is_open() && !own.is_like(&given));
        if differs && !given.is_open() && !self.has_warned_of_wrap.replace(true) {
            let file = &self.contents.file;
            warn(format_args!(
                "{file}: the file's own box is not that of --wrap; without --wrap, each frame is searched in its own"
            ));
        }
        Some(given)
    }
}

pub struct BodyFile {
    input: Input,
    time: Time,
    pub description: Rc<Description>,
    /// The most bodies in a frame, as far as the file was surveyed.
    pub most_bodies: usize,
    /// All of a file that is short, or whose frames are not in order.
    whole: Option<Rc<Recording>>,
}

impl BodyFile {
    pub fn open(path: &Path, options: &Options) -> Result<Self, Failure> {
        options.check()?;
        let (input, mut time, mut survey) =
            (Input::open(path, options.encoding)?, Time::default(), Survey::default());
        let mut parts = Parts::new(formats::open(&input, options, &mut time)?)?;
        let first = parts.next()?;
        survey.add(&first);
        let mut whole = Some(first).filter(|_| parts.has_ended);
        while !parts.has_ended && survey.rows <= MAX_ROWS {
            survey.add(&parts.next()?);
        }
        let (contents, disorder) = (parts.contents.clone(), parts.disorder);
        drop(parts);
        if survey.rows > MAX_ROWS {
            check_order(&contents, disorder)?;
        } else if whole.is_none() && disorder.is_some() {
            input.expect_last_reading();
            whole = Some(Parts::new(formats::open(&input, options, &mut time)?)?.rest()?);
        }
        let (space, has_text_ids) = (survey.space(&contents, options)?, survey.has_text_ids);
        let description = Rc::new(Description {
            contents,
            options: options.clone(),
            space,
            has_text_ids,
            has_warned_of_wrap: false.into(),
        });
        let whole = whole.map(|rows| Recording::new(rows, &description)).transpose()?.map(Rc::new);
        let most_bodies = whole.as_ref().map_or(survey.most_bodies, |whole| whole.most_bodies());
        Ok(Self { input, time, description, most_bodies, whole })
    }

    /// Reads the file from its start. No part is empty, unless it is the only one.
    pub fn parts(
        &self,
    ) -> Result<impl Iterator<Item = Result<Rc<Recording>, Failure>> + '_, Failure> {
        let open = || {
            Parts::new(formats::open(
                &self.input,
                &self.description.options,
                &mut self.time.clone(),
            )?)
        };
        let mut parts = self.whole.is_none().then(open).transpose()?;
        let next = move || {
            let parts = parts.as_mut().filter(|parts| !parts.has_ended)?;
            let rows = parts
                .next()
                .and_then(|rows| check_order(&parts.contents, parts.disorder).map(|()| rows));
            Some(rows.and_then(|rows| Recording::new(rows, &self.description)).map(Rc::new))
        };
        Ok(self.whole.clone().map(Ok).into_iter().chain(std::iter::from_fn(next)))
    }

    /// As [`Self::parts`], for a caller who will not read the file again.
    pub fn parts_once(
        &self,
    ) -> Result<impl Iterator<Item = Result<Rc<Recording>, Failure>> + '_, Failure> {
        self.input.expect_last_reading();
        self.parts()
    }
}

/// Refuses a recording that is too long to hold, if the rows of one frame may be far apart in it.
fn check_order(contents: &Contents, disorder: Option<Disorder>) -> Result<(), Failure> {
    let Some(Disorder { line, frames: [before, after] }) =
        disorder.filter(|_| contents.framing == Framing::ByRow)
    else {
        return Ok(());
    };
    let cause = format_args!(
        "frame {after} comes after frame {before}, in a recording with more rows than the limit of {MAX_ROWS} for one \
         that is out of order; sort the rows by frame"
    );
    Err(contents.error(line, cause))
}
