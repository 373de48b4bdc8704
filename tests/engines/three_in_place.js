// Runs in the browser: a page that has loaded its own glTF, which the level then lights.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** @import { Point, Triple } from './shots.d.ts' */

/**
 * @param {string} folder
 * @param {string} file the scene's address
 * @param {Point[]} points on its surfaces
 */
export async function lightInPlace(folder, file, points) {
    const exported = '/lighttight/level.js';
    const { LighttightLevel } = /** @type {typeof import('../../integrations/three/lighttight/level.js')} */ (await import(exported));
    const gltf = await new GLTFLoader().loadAsync(file);
    const scene = new THREE.Scene().add(gltf.scene);
    gltf.scene.position.set(100, 5, 0);
    gltf.scene.rotation.y = 1;
    const leaf = /** @type {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>} */ (gltf.scene.getObjectByName('leaf'));
    const own = [leaf.parent, leaf.geometry, leaf.material];
    const level = await LighttightLevel.load(folder, gltf);

    const renderer = new THREE.WebGLRenderer();
    renderer.shadowMap.enabled = true;
    const target = new THREE.WebGLRenderTarget(1, 1, { type: THREE.FloatType });
    renderer.setRenderTarget(target);
    const camera = new THREE.PerspectiveCamera(90, 1, 0.002, 100);
    level.lights.sun.visible = false; // it is dark, and its shadow is slow to draw
    const shoot = (/** @type {Point} */ { position, normal }) => {
        const at = gltf.scene.localToWorld(new THREE.Vector3(...position));
        camera.position.copy(gltf.scene.localToWorld(new THREE.Vector3(...position).addScaledVector(new THREE.Vector3(...normal), 0.005)));
        camera.lookAt(at);
        level.update(camera, 0);
        renderer.render(scene, camera);
        const pixel = new Float32Array(4);
        renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
        return { centre: /** @type {Triple} */ ([...pixel.slice(0, 3)]) };
    };

    Object.assign(level.lights, { maxLamps: 0, usesBakedShadows: false });
    const byOpening = [0, 0.5, 1].map((open) => {
        level.moveDoor('leaf', open);
        return { leaf: leaf.position.z, pictures: points.map(shoot) };
    });

    // Seven maps, with the sun and all the lamps that there is room for.
    level.lights.maxLamps = 5;
    level.lights.sun.visible = true;
    level.lights.sun.shadow.mapSize.setScalar(16);
    const maps = ['map', 'normalMap', 'roughnessMap', 'metalnessMap', 'aoMap', 'emissiveMap', 'alphaMap'];
    const textured = new THREE.MeshStandardMaterial(Object.fromEntries(maps.map((name) => [name, new THREE.DataTexture(new Uint8Array(4), 1, 1)])));
    const prop = new THREE.Mesh(new THREE.BoxGeometry(), textured);
    prop.frustumCulled = false;
    level.light(prop);
    scene.add(prop);
    shoot(points[0]);
    const gl = /** @type {WebGL2RenderingContext} */ (renderer.getContext());
    const samplers = [gl.SAMPLER_2D, gl.SAMPLER_CUBE, gl.SAMPLER_2D_SHADOW, gl.SAMPLER_CUBE_SHADOW].map(Number);
    const textures = (renderer.info.programs ?? []).map((compiled) => {
        const program = /** @type {WebGLProgram} */ (compiled.program);
        const uniforms = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) => gl.getActiveUniform(program, i));
        return uniforms.reduce((sum, uniform) => sum + (uniform && samplers.includes(uniform.type) ? uniform.size : 0), 0);
    });
    return {
        isOwn: [leaf.parent, leaf.geometry, leaf.material].every((part, i) => part === own[i]),
        volumeShows: gltf.scene.getObjectByName('SCENEBOX_all')?.layers.test(camera.layers),
        byOpening,
        textures: Math.max(...textures),
        lamps: level.lights.lamps.filter(({ light }) => light.visible).length,
    };
}
