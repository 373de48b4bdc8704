// Which of a tile's lists serves a cell.

/// In pixels. `precise` gives every kernel the very same values.
vec2 centreInTile(CellSite site, ListTile tile) {
    precise vec2 centre = vec2(dot(tile.toX.xyz, site.centre) + tile.toX.w, dot(tile.toY.xyz, site.centre) + tile.toY.w);
    return centre;
}

vec2 pixelOfSample(CellSite site, ListTile tile) {
    // Snapping to a pixel already spreads the samples over one pixel; a larger cell needs the rest as jitter.
    precise float cellPixels = site.size / tile.jitter.w;
    precise vec2 pixel = floor(centreInTile(site, tile) + tile.jitter.xy * sqrt(max(cellPixels * cellPixels - 1.0, 0.0)) + 0.5);
    return pixel;
}

/// The index of the pixel's head, or kNoList if it belongs to another tile of this direction.
uint headOfPixel(ListTile tile, vec2 pixel) {
    uvec2 within = uvec2(ivec2(pixel) - tile.rect.xy);
    return any(greaterThanEqual(within, uvec2(tile.rect.zw))) ? kNoList : tile.firstHead + within.y * uint(tile.rect.z) + within.x;
}
