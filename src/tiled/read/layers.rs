//! Layers, with their groups flattened.

use super::Reader;
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{Document, Heading};
use crate::tiled::syntax::Element;

impl Reader<'_, '_> {
    pub(super) fn layers_in(
        &mut self,
        parent: &mut Element<'_>,
        group: &Heading,
        document: &mut Document,
    ) -> Result<()> {
        for element in &mut parent.children {
            match &*element.name {
                "layer" => {
                    let layer = self.layer(element, group)?;
                    let blocks = self.blocks(element, document.size);
                    let name = format!("layer {}", quoted(layer.label.name()));
                    document.tile_layers.push((layer, blocks.map_err(|error| error.within(name))?));
                }
                "objectgroup" => {
                    let layer = self.layer(element, group)?;
                    document
                        .object_layers
                        .push((layer, self.objects(element, &document.tilesets)?));
                }
                "group" => {
                    let mut inner = self.layer(element, group)?;
                    let name = inner.label.name.clone().unwrap_or_default();
                    inner.groups = group.groups.iter().cloned().chain([name]).collect();
                    Limit::GroupDepth.check(inner.groups.len() as u64, &element.location)?;
                    self.layers_in(element, &inner, document)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn layer(&mut self, element: &Element<'_>, group: &Heading) -> Result<Heading> {
        self.load.budget.spend(Limit::Layers, 1, &element.location)?;
        // Whoever lists the layers repeats their groups' names.
        let path_length = group.groups.iter().map(|name| name.len() as u64).sum();
        self.load.budget.spend(Limit::FileBytes, path_length, &element.location)?;
        let mut label = self.label(element)?;
        label.behavior = label.behavior.over(group.label.behavior);
        let [x, y] = element.pair("offsetx", "offsety")?;
        Ok(Heading {
            location: element.location.clone(),
            label,
            groups: group.groups.clone(),
            offset: [group.offset[0] + x, group.offset[1] + y],
            is_visible: group.is_visible && element.flag("visible")? != Some(false),
        })
    }
}
