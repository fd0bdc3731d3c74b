//! Layers, with their groups flattened.

use super::Reader;
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{Document, Heading};
use crate::tiled::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn layers_in(
        &mut self,
        parent: &Node<'_>,
        group: &Heading,
        document: &mut Document,
    ) -> Result<()> {
        for node in parent.children("layer", "layers") {
            match node.kind().as_deref().unwrap_or("layer") {
                "layer" | "tilelayer" => {
                    let layer = self.layer(&node, group)?;
                    let blocks = self.blocks(&node, document.size);
                    let name = format!("layer {}", quoted(layer.label.name()));
                    document.tile_layers.push((layer, blocks.map_err(|error| error.within(name))?));
                }
                "objectgroup" => {
                    let layer = self.layer(&node, group)?;
                    document.object_layers.push((layer, self.objects(&node, &document.tilesets)?));
                }
                "group" => {
                    let mut inner = self.layer(&node, group)?;
                    let name = inner.label.name.clone().unwrap_or_default();
                    inner.groups = group.groups.iter().cloned().chain([name]).collect();
                    Limit::GroupDepth.check(inner.groups.len() as u64, &node.location())?;
                    self.layers_in(&node, &inner, document)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn layer(&mut self, node: &Node<'_>, group: &Heading) -> Result<Heading> {
        let location = node.location();
        self.load.budget.spend(Limit::Layers, 1, &location)?;
        // Whoever lists the layers repeats their groups' names.
        let path_length = group.groups.iter().map(|name| name.len() as u64).sum();
        self.load.budget.spend(Limit::FileBytes, path_length, &location)?;
        let mut label = self.label(node)?;
        label.behavior = label.behavior.over(group.label.behavior);
        let [x, y] = node.pair("offsetx", "offsety")?;
        Ok(Heading {
            location,
            label,
            groups: group.groups.clone(),
            offset: [group.offset[0] + x, group.offset[1] + y],
            is_visible: group.is_visible && node.flag("visible")? != Some(false),
        })
    }
}
