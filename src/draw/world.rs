//! Drawing a world.

use super::painter::Painter;
use super::role::Role;
use crate::bodies::BodyRef;
use crate::world::World;

impl Painter<'_> {
    /// Draws a world's tile layers and bodies, and the regions and contacts of its last update.
    /// A sensor's contacts get no arrows.
    pub fn world(&mut self, world: &World) -> &mut Self {
        for (_, layer, _) in world.tile_layers() {
            self.tile_layer(layer);
        }
        if self.shows(Role::Region) {
            world.regions(self.view, |region| self.aabb(region, Role::Region));
        }
        for body in world.bodies() {
            let bounds = body.bounds();
            let Some(role) = self.sees(bounds).then(|| role_of(body, world)) else { continue };
            if self.shows(role) {
                self.shape_within(bounds, body.shape(), &body.pose(), role);
                self.aabb(bounds, Role::Bounds);
                self.solid_sides(bounds, body.solid_sides());
            }
        }
        if self.shows(Role::Contact) {
            for contact in world.contacts().filter(|contact| !contact.sensor) {
                for &point in contact.points() {
                    self.normal(point, contact.normal, contact.depth);
                }
            }
        }
        self
    }
}

fn role_of(body: BodyRef<'_>, world: &World) -> Role {
    let contacts = || world.contacts_of(body.handle()).into_iter().flatten();
    if !body.is_enabled() {
        Role::DisabledBody
    } else if body.is_sensor() {
        Role::Sensor
    } else if body.is_fixed() {
        Role::FixedBody
    } else if contacts().any(|contact| !contact.sensor) {
        Role::BodyInContact
    } else {
        Role::Body
    }
}
