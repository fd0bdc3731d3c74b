//! An update, and what it found.

use hitgrid::BodyHandle;
use pyo3::prelude::*;

use super::PyWorld;
use crate::arguments::{Arg, named};
use crate::arrays::{column, table};
use crate::errors::{blame, refused};
use crate::ids::Handle;
use crate::records::{Object, ToPython, record};

#[pymethods]
impl PyWorld {
    /// Finds the contacts as things stand, and the events and impacts since the last update.
    fn update(&self, py: Python<'_>) -> PyResult<()> {
        self.in_bulk(py, 0, |world| world.update())?.map_err(refused)
    }

    /// Every overlap of two bodies at the last update, as `BodyContacts` arrays.
    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut all = Vec::new();
        self.in_bulk(py, 0, |world| world.contacts_into(&mut all))?;
        let fields = (
            table(py, &all, |contact| [contact.a, contact.b].map(Handle::number))?,
            table(py, &all, |contact| <[f32; 2]>::from(contact.normal))?,
            column(py, &all, |contact| contact.depth)?,
            table(py, &all, |contact| <[f32; 2]>::from(contact.points()[0]))?,
            column(py, &all, |contact| contact.sensor)?,
            table(py, &all, |contact| [contact.user_data_a, contact.user_data_b])?,
        );
        record(py, "BodyContacts", fields)
    }

    /// One body's overlaps at the last update, as a list of `Contact`.
    fn contacts_of<'py>(&self, py: Python<'py>, body: Arg<BodyHandle>) -> PyResult<Object<'py>> {
        named!(body);
        let contacts: Vec<_> = self.lock(py)?.contacts_of(body).map_err(blame("body"))?.collect();
        contacts.to_python(py)
    }

    /// The contacts that began or ended at the last update, as a list of `Event`.
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let events = self.lock(py)?.events().to_vec();
        events.to_python(py)
    }

    /// The passable tiles that bodies entered or left at the last update, as a list of `TileEvent`.
    ///
    /// Only bodies with `tile_events` get them.
    fn tile_events<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let events = self.lock(py)?.tile_events().to_vec();
        events.to_python(py)
    }

    /// What the fast bodies met between the last two updates, as a list of `Impact`.
    ///
    /// Each body's impacts are in order of time.
    fn impacts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let impacts = self.lock(py)?.impacts().to_vec();
        impacts.to_python(py)
    }
}
