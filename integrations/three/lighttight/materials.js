// Puts the baked light in place of three.js's ambient light, in the materials that meshes already have.
import { BufferGeometry, InstancedBufferAttribute, ShaderChunk } from 'three';

/** The place of a mesh that moves, as lsao_textures.glsl has it. A geometry with no attribute reads 0, and so this. */
const MOVING = -2;

const VERTEX = `
attribute vec2 lsaoPlaces;
flat varying ivec2 vLsaoPlaces;
void main() {
    vLsaoPlaces = ivec2(lsaoPlaces) + ${MOVING};`;

// A smooth surface also reads the bake along its reflection. The loop keeps one copy of the sampling code.
const FRAGMENT = `
{
    #ifdef FLIP_SIDED
        int place = vLsaoPlaces.y;
    #else
        int place = gl_FrontFacing ? vLsaoPlaces.x : vLsaoPlaces.y;
    #endif
    #ifdef STANDARD
        float gloss = 1.0 - smoothstep(0.3, 0.8, material.roughness);
    #else
        float gloss = 0.0;
    #endif
    // With MSAA a pixel's middle may lie beyond its triangle, in the next wall. Nearer the eye is air, but where
    // that wall is seen at a slant, only several pixels' widths nearer.
    float nearer = min(8.0 * max(length(dFdx(geometryPosition)), length(dFdy(geometryPosition))), min(0.1, 0.5 * length(geometryPosition)));
    vec3 point = (geometryPosition + geometryViewDir * (place == kLsaoMoving ? nearer : 0.0) - viewMatrix[3].xyz) * mat3(viewMatrix);
    vec3 mirror = mix(geometryNormal, reflect(-geometryViewDir, geometryNormal), gloss);
    vec3 facing = geometryNormal * mat3(viewMatrix);
    ivec2 located = lsaoLocate(place, point, facing);
    vec3 baked;
    for (int i = 0; i < (gloss > 0.0 ? 2 : 1); i++) {
        baked = lsaoLightAt(located, point, i == 0 ? facing : mirror * mat3(viewMatrix));
        if (i == 0) irradiance = PI * baked;
    }
    irradiance += PI * lsaoLampsLight(lsaoLampsAt(located), point, facing)[0];
    #ifdef RE_IndirectSpecular
        radiance = baked;
        clearcoatRadiance = baked;
    #endif
}`;

// three.js squares the window that ends a lamp's range, and smooths a spot's ramp, where glTF squares the ramp alone.
const LIGHTS = ShaderChunk.lights_pars_begin
    .replace('pow2( saturate( 1.0 - pow4(', '( saturate( 1.0 - pow4(')
    .replace('smoothstep( coneCosine, penumbraCosine, angleCosine )', 'pow2( saturate( ( angleCosine - coneCosine ) / max( penumbraCosine - coneCosine, 0.001 ) ) )');

// Each light is tinted after its shadow, so that no ray is traced for one that does not arrive.
const TINTED_LIGHTS = ShaderChunk.lights_fragment_begin
    .replace('IncidentLight directLight;', '$&\nvec3 lsaoToLight;')
    .replace(/get(Point|Spot|Sun|Directional)LightInfo\( (\w+),.*;/g, (call, kind, light) =>
        ['Point', 'Spot'].includes(kind) ? `${call} lsaoToLight = ${light}.position - geometryPosition;` : `${call} lsaoToLight = 1e6 * directLight.direction;`,
    )
    .replaceAll(
        'RE_Direct( directLight,',
        `if (directLight.color != vec3(0.0))
            directLight.color *= lsaoTint((geometryPosition - viewMatrix[3].xyz) * mat3(viewMatrix), geometryNormal * mat3(viewMatrix), lsaoToLight * mat3(viewMatrix));
        $&`,
    );

/** All that three.js and the bake need besides a material's own maps: the table of its BRDF, and our three. */
const FIXED_TEXTURES = 4;

/**
 * How many textures its fragment shader reads, but for the shadows.
 * @param {import('three').Material} material
 */
export function texturesOf(material) {
    const maps = Object.entries(material).filter(([key, value]) => value?.isTexture && key !== 'displacementMap' && key !== 'envMap');
    return FIXED_TEXTURES + maps.length + Number('transmission' in material && material.transmission !== 0);
}

/** @type {WeakMap<import('three').Material, object>} the uniforms of the level that lights each material */
const litBy = new WeakMap();

/**
 * The material keeps its own settings and its own onBeforeCompile. One with no lighting is drawn as it was.
 * @param {import('three').Material} material
 * @param {string} shader the texts of lsao_textures.glsl and direct_light.glsl
 * @param {import('./textures.js').Textures['uniforms']} uniforms
 */
export function lightMaterial(material, shader, uniforms) {
    if (litBy.get(material) === uniforms) return;
    const isPatched = litBy.has(material);
    litBy.set(material, uniforms);
    material.dispose(); // so that it is compiled again, with this level's textures
    if (isPatched) return;

    const ownHook = material.onBeforeCompile;
    const ownKey = material.customProgramCacheKey();
    material.customProgramCacheKey = () => `${ownKey} lighttight`;
    material.onBeforeCompile = (program, renderer) => {
        ownHook.call(material, program, renderer);
        const indirectLight = '#include <lights_fragment_maps>';
        if (!program.fragmentShader.includes(indirectLight)) return;
        Object.assign(program.uniforms, litBy.get(material));
        program.vertexShader = program.vertexShader.replace('void main() {', VERTEX);
        program.fragmentShader = program.fragmentShader
            .replace('void main() {', () => `${shader}\nflat varying ivec2 vLsaoPlaces;\nvoid main() {`)
            .replace('#include <lights_pars_begin>', LIGHTS)
            .replace('#include <lights_fragment_begin>', () => TINTED_LIGHTS)
            .replace(indirectLight, FRAGMENT);
    };
}

/** @type {WeakMap<BufferGeometry, Map<string, BufferGeometry>>} */
const placedCopies = new WeakMap();

/**
 * A geometry that shares this one's buffers, and tells the shader its places. So one material serves every room.
 * @param {BufferGeometry} geometry
 * @param {[number, number]} [places] of its front and its back; none if it moves
 */
export function inPlaces(geometry, places) {
    if (!places && !geometry.hasAttribute('lsaoPlaces')) return geometry;
    const values = (places ?? [MOVING, MOVING]).map((place) => place - MOVING);
    const copies = placedCopies.get(geometry) ?? new Map();
    placedCopies.set(geometry, copies);
    if (!copies.has(values.join())) {
        const { index, groups, morphAttributes, morphTargetsRelative, boundingBox, boundingSphere } = geometry;
        const copy = Object.assign(new BufferGeometry(), { index, groups, morphAttributes, morphTargetsRelative, boundingBox, boundingSphere });
        const lsaoPlaces = new InstancedBufferAttribute(new Float32Array(values), 2, false, 2 ** 24);
        copy.attributes = { ...geometry.attributes, lsaoPlaces };
        copies.set(values.join(), copy);
    }
    return /** @type {BufferGeometry} */ (copies.get(values.join()));
}
