//! Layers, with their groups flattened.

use super::Reader;
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{LayerHeader, MapData};
use crate::tiled::syntax::SyntaxNode;

impl Reader<'_, '_> {
    pub(super) fn layers_in(
        &mut self,
        parent: &SyntaxNode<'_>,
        group: &LayerHeader,
        document: &mut MapData,
    ) -> Result<()> {
        for node in parent.children("layer", "layers") {
            match node.kind().as_deref().unwrap_or("layer") {
                "layer" | "tilelayer" => {
                    let layer = self.layer(&node, group)?;
                    let blocks = self.blocks(&node, document.size);
                    let name = format!("layer {}", quoted(layer.metadata.name()));
                    document.tile_layers.push((layer, blocks.map_err(|error| error.within(name))?));
                }
                "objectgroup" => {
                    let layer = self.layer(&node, group)?;
                    document.object_layers.push((layer, self.objects(&node, &document.tilesets)?));
                }
                "group" => {
                    let mut inner = self.layer(&node, group)?;
                    let name = inner.metadata.name.clone().unwrap_or_default();
                    inner.groups = group.groups.iter().cloned().chain([name]).collect();
                    Limit::GroupDepth.check(inner.groups.len() as u64, &node.location())?;
                    self.layers_in(&node, &inner, document)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn layer(&mut self, node: &SyntaxNode<'_>, group: &LayerHeader) -> Result<LayerHeader> {
        let location = node.location();
        self.load.budget.spend(Limit::Layers, 1, &location)?;
        // Charge the groups' names again for each layer, because a listing of the layers repeats
        // them.
        let path_length = group.groups.iter().map(|name| name.len() as u64).sum();
        self.load.budget.spend(Limit::FileBytes, path_length, &location)?;
        let mut metadata = self.metadata(node)?;
        metadata.behavior = metadata.behavior.over(group.metadata.behavior);
        let [x, y] = node.pair("offsetx", "offsety")?;
        Ok(LayerHeader {
            location,
            metadata,
            groups: group.groups.clone(),
            offset: [group.offset[0] + x, group.offset[1] + y],
            is_visible: group.is_visible && node.flag("visible")? != Some(false),
        })
    }
}
