// The direct light, which is three.js's own: the sun that the level was baked for, and its lamps, all with shadows.
import { Box3, DirectionalLight, MathUtils, Matrix4, Mesh, PointLight, Sphere, SpotLight, Vector3 } from 'three';

import { BakedLamps } from './baked_lamps.js';

const SUN_SHADOW_SIZE = 4096;
const LAMP_SHADOW_SIZE = 512;
/** What WebGL promises a fragment shader. */
const MAX_TEXTURES = 16;

/** @typedef {{light: PointLight | SpotLight, intensity: number}} Lamp */

export class Lights {
    /** A lamp with no shadow shines through walls, and each shadow takes a texture, so three.js gets fewer if too few are left. */
    maxLamps = 5;
    /** Whether the other lamps shine too, in their own areas and with their baked shadows. */
    usesBakedShadows = true;
    /** The most textures that a lit material reads, but for the shadows. */
    materialTextures = 0;
    /** How far from the camera the sun's shadows reach, in metres. */
    shadowDistance = 80;

    #bounds;
    /** @type {{light: DirectionalLight, toLight: Vector3}[]} */
    #suns = [];
    /** @type {Lamp[]} */
    lamps = [];
    #groups;
    #baked;
    /** @type {Map<import('three').MeshStandardMaterial, number>} each emissive material's full intensity */
    #glowing = new Map();
    /** @type {Map<DirectionalLight, number>} likewise for the directional lamps besides the sun */
    #directional = new Map();

    /**
     * @param {import('three').Object3D} root the level
     * @param {import('./bake.js').Bake} bake
     * @param {import('./textures.js').Textures} textures
     * @param {import('three').Object3D} model what holds the lamps
     */
    constructor(root, bake, textures, model) {
        const { bounds, daylight, lampScale } = bake.data;
        this.#bounds = new Box3(new Vector3(...bounds.min), new Vector3(...bounds.max));
        this.#groups = bake.groups;
        model.updateMatrixWorld();
        model.traverseVisible((light) => {
            if (light.layers.mask === 0) return;
            // A light of intensity pi makes a white surface 1 bright.
            if (light instanceof PointLight || light instanceof SpotLight) {
                this.lamps.push({ light, intensity: light.intensity * lampScale * Math.PI });
                light.castShadow = light.userData.lighttight?.castsShadow !== false;
                light.shadow.mapSize.setScalar(LAMP_SHADOW_SIZE);
                light.shadow.camera.near = 0.05;
                light.shadow.normalBias = 0.04;
            } else if (light instanceof DirectionalLight) {
                light.intensity *= lampScale * Math.PI;
                this.#directional.set(light, light.intensity);
                this.#suns.push({ light, toLight: light.getWorldDirection(new Vector3()).transformDirection(root.matrixWorld.clone().invert()) });
            } else if (light instanceof Mesh && light.material.emissive && light.material.userData.lighttight?.group) {
                this.#glowing.set(light.material, light.material.emissiveIntensity);
            }
        });
        this.#baked = new BakedLamps(this.lamps, bake, textures);
        this.sun = new DirectionalLight(undefined, Math.PI);
        this.sun.color = bake.colors.sun;
        this.#suns.push({ light: this.sun, toLight: new Vector3(...daylight.toSun) });
        for (const { light } of this.#suns) {
            root.add(light, light.target);
            light.castShadow = true;
            light.shadow.mapSize.setScalar(SUN_SHADOW_SIZE);
            light.shadow.radius = 0.4; // a wider filter shows its grain in a patch of sun indoors
        }
    }

    /**
     * @param {Vector3} eye in the world
     * @param {Matrix4} worldFromLevel
     */
    update(eye, worldFromLevel) {
        const inLevel = eye.clone().applyMatrix4(worldFromLevel.clone().invert());
        for (const { light, toLight } of this.#suns) this.#aim(light, toLight, inLevel);
        for (const [light, full] of this.#directional) light.intensity = full * this.#factorOf(light);
        for (const [material, full] of this.#glowing) material.emissiveIntensity = full * this.#factorOf(material);

        // Those that are brightest at the camera are three.js's. Each fades into its baked form before the next takes its turn.
        const at = new Vector3();
        const ranked = this.lamps
            .map(({ light, intensity }) => ({ light, intensity: intensity * this.#factorOf(light) }))
            .map((lamp) => ({ ...lamp, worth: lamp.intensity / (1 + lamp.light.getWorldPosition(at).distanceToSquared(eye)) }))
            .sort((a, b) => b.worth - a.worth);
        const count = MathUtils.clamp(MAX_TEXTURES - this.materialTextures - this.#suns.length, 0, this.maxLamps);
        const cutoff = ranked[count]?.worth ?? 0;
        ranked.forEach(({ light, intensity, worth }, rank) => {
            light.visible = rank < count;
            light.intensity = intensity * MathUtils.smoothstep(worth, cutoff, 1.3 * cutoff);
        });
        this.#baked.update(({ light, intensity }) => (this.usesBakedShadows ? intensity * this.#factorOf(light) - light.intensity : 0));
    }

    /** @param {import('three').Light | import('three').Material} source */
    #factorOf(source) {
        return this.#groups.get(source.userData.lighttight?.group) ?? 1;
    }

    /**
     * The shadow covers the level, or the part round the camera. It moves by whole texels, so that its edges hold still.
     * @param {DirectionalLight} light
     * @param {Vector3} toLight
     * @param {Vector3} eye in the level's frame
     */
    #aim(light, toLight, eye) {
        const whole = this.#bounds.getBoundingSphere(new Sphere());
        const radius = Math.max(Math.min(whole.radius, this.shadowDistance), 1);
        const texel = (2 * radius) / SUN_SHADOW_SIZE;
        const axes = new Matrix4().lookAt(toLight, new Vector3(), light.shadow.camera.up);
        const centre = (radius < whole.radius ? this.#bounds.clampPoint(eye, new Vector3()) : whole.center.clone())
            .applyMatrix4(axes.clone().transpose())
            .divideScalar(texel)
            .round()
            .multiplyScalar(texel)
            .applyMatrix4(axes);
        const depth = 2 * whole.radius + 10;
        light.target.position.copy(centre);
        light.position.copy(centre).addScaledVector(toLight, depth);
        light.shadow.normalBias = 2 * texel;
        Object.assign(light.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, far: 2 * depth });
        light.shadow.camera.updateProjectionMatrix();
    }
}
