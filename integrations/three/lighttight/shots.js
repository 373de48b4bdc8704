// Renders the cameras of `lighttight shots` with whatever light a scene has, for `lighttight validate --shots`.
import { EXRExporter } from 'three/addons/exporters/EXRExporter.js';
import { DataTexture, FloatType, Mesh, PerspectiveCamera, RGBAFormat, WebGLRenderTarget } from 'three';

/** @import { Material, MeshPhysicalMaterial, Object3D, Scene, WebGLRenderer } from 'three' */
/** @typedef {{name: string, eye: number[], target: number[], fov: number, size: number[]}} Shot */
/** @typedef {{version: number, shows?: string, shots: Shot[]}} ShotList */

/** In metres. */
const [NEAR, FAR] = [0.02, 2000];

/**
 * Gives the files for the folder of the shots: a picture for each, and a new shots.json.
 * @param {WebGLRenderer} renderer
 * @param {Scene} scene
 * @param {ShotList} list the contents of shots.json
 * @param {object} [options]
 * @param {Object3D} [options.level] the loaded glTF's root, if it has been moved or turned
 * @param {(camera: PerspectiveCamera) => void} [options.onShot] called before each, for lights that follow the camera
 * @returns {Promise<File[]>}
 */
export async function takeShots(renderer, scene, list, { level = scene, onShot } = {}) {
    if (list?.version !== 1 || !Array.isArray(list.shots)) throw new Error('takeShots needs the contents of a shots.json of version 1.');
    const pictures = drawAll(renderer, scene, list, level, onShot);
    const files = [];
    for (const [i, picture] of pictures.entries()) {
        const bytes = await new EXRExporter().parse(picture, { type: FloatType });
        files.push(new File([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)], `${list.shots[i].name}.exr`));
    }
    return [...files, new File([JSON.stringify({ ...list, engine: 'three', cellSize: probeSpacingIn(scene) }, null, 1)], 'shots.json')];
}

/**
 * It waits for nothing, so the page's own frames never show what it has changed.
 * @param {WebGLRenderer} renderer
 * @param {Scene} scene
 * @param {ShotList} list
 * @param {Object3D} level
 * @param {(camera: PerspectiveCamera) => void} [onShot]
 */
function drawAll(renderer, scene, list, level, onShot) {
    const [fog, ownTarget] = [scene.fog, renderer.getRenderTarget()];
    const restoreMaterials = list.shows === 'final' ? () => {} : whitewash(scene);
    const target = new WebGLRenderTarget(1, 1, { type: FloatType }); // which gets no tone mapping
    scene.fog = null;
    level.updateWorldMatrix(true, false);
    try {
        return list.shots.map(({ eye, target: [x, y, z], fov, size: [width, height] }) => {
            const camera = new PerspectiveCamera(fov, width / height, NEAR, FAR);
            camera.position.fromArray(eye);
            camera.lookAt(x, y, z);
            camera.applyMatrix4(level.matrixWorld);
            camera.scale.setScalar(1);
            camera.updateMatrixWorld();
            onShot?.(camera);
            target.setSize(width, height);
            renderer.setRenderTarget(target);
            renderer.clear();
            renderer.render(scene, camera);
            const pixels = new Float32Array(4 * width * height);
            renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
            return new DataTexture(pixels, width, height, RGBAFormat, FloatType);
        });
    } finally {
        scene.fog = fog;
        renderer.setRenderTarget(ownTarget);
        restoreMaterials();
        target.dispose();
    }
}

/**
 * Gives each mesh white copies of its materials, and returns a function that undoes it.
 * @param {Scene} scene
 */
function whitewash(scene) {
    /** @type {Map<Mesh, Material | Material[]>} */
    const owned = new Map();
    /** @type {Map<Material, Material>} */
    const whites = new Map();
    const whiteOf = (/** @type {Material} */ own) => whites.get(own) ?? /** @type {Material} */ (whites.set(own, whitened(own)).get(own));
    scene.traverse((node) => {
        if (!(node instanceof Mesh)) return;
        owned.set(node, node.material);
        node.material = Array.isArray(node.material) ? node.material.map(whiteOf) : whiteOf(node.material);
    });
    return () => {
        for (const [mesh, material] of owned) mesh.material = material;
        for (const [own, white] of whites) if (white !== own) white.dispose();
    };
}

/**
 * The copy keeps its holes, its light map and its own hook. What is see-through or unlit stays as it is.
 * @param {Material & Partial<Pick<MeshPhysicalMaterial, 'transmission' | 'emissive' | 'lightMap' | 'metalness'>>} own
 */
function whitened(own) {
    if (own.transparent || own.transmission || !(own.emissive || own.lightMap)) return own;
    const white = own.clone();
    white.emissive?.setScalar(0);
    if (white.metalness) white.metalness = 0;
    white.customProgramCacheKey = () => `${own.customProgramCacheKey()} white`;
    white.onBeforeCompile = (program, renderer) => {
        own.onBeforeCompile(program, renderer);
        program.fragmentShader = program.fragmentShader.replace('#include <color_fragment>', '$&\ndiffuseColor.rgb = vec3(1.0);');
    };
    return white;
}

/**
 * The longest step between two probes of a grid, if the scene has one.
 * @param {Scene} scene
 */
function probeSpacingIn(scene) {
    const grids = /** @type {import('three/addons/lighting/LightProbeGridWebGL.js').LightProbeGridWebGL[]} */ (
        scene.getObjectsByProperty('isLightProbeGrid', true)
    );
    const steps = grids.flatMap(({ width, height, depth, resolution }) => [width / resolution.x, height / resolution.y, depth / resolution.z]);
    return steps.length > 0 ? Math.max(...steps) : undefined;
}
