// A level that `lighttight export --engine three` has written, with its baked light, for three.js's WebGLRenderer.
import { DoubleSide, Group, Mesh, MeshBasicMaterial, MeshStandardMaterial, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { Bake, download } from './bake.js';
import { Exposure } from './exposure.js';
import { Glow } from './glow.js';
import { Leaves } from './leaves.js';
import { Lights } from './lights.js';
import { inPlaces, lightMaterial, texturesOf } from './materials.js';
import { Mover } from './mover.js';
import { MovingRoom } from './moving_room.js';
import { tagSource } from './source.js';
import { Textures } from './textures.js';

/** @typedef {{area?: string, places?: [number, number], sky?: boolean, undrawn?: boolean, castsShadow?: boolean, room?: number}} Carried what a node's extras hold for us */

/** @param {import('three').Material} material */
function asSky(material) {
    if (!(material instanceof MeshStandardMaterial)) return material;
    const { side, vertexColors } = material;
    const glows = material.emissive.getHex() !== 0;
    const color = glows ? material.emissive.clone().multiplyScalar(material.emissiveIntensity) : material.color;
    return new MeshBasicMaterial({ color, map: glows ? material.emissiveMap : material.map, side, vertexColors });
}

export class LighttightLevel extends Group {
    /**
     * @param {string} folder the address of the folder that holds level.json
     * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} [own] the scene that was baked, as your page has loaded
     *     it and before it animates. It is lit where it is, and the level becomes its child
     */
    static async load(folder, own) {
        const text = async (/** @type {string} */ name) => (await download(new URL(name, import.meta.url))).text();
        const [bake, gltf, bakedShader, directShader, lookShader] = await Promise.all([
            Bake.load(folder),
            own ?? new GLTFLoader().loadAsync(`${folder}/level.glb`),
            text('./lsao_textures.glsl'),
            text('./direct_light.glsl'),
            text('./look_steps.glsl'),
        ]);
        const rooms = await Promise.all((bake.data.movingRooms ?? []).map((_, i) => Bake.load(`${folder}/room${i}`)));
        return new LighttightLevel(bake, gltf, bakedShader + directShader, rooms, { lookShader, inPlace: own !== undefined });
    }

    #shader;
    #textures;
    #glow;
    #leaves;
    /** @type {Mover[]} */
    #movers = [];
    #materialTextures = 0;
    #factor = 1;

    /**
     * @param {Bake} bake
     * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
     * @param {string} shader
     * @param {Bake[]} rooms those of the rooms that move
     */
    constructor(bake, gltf, shader, rooms = [], { lookShader = '', inPlace = false } = {}) {
        super();
        this.#shader = shader;
        this.#textures = new Textures([bake, ...rooms]);
        this.#glow = new Glow(lookShader);
        this.bake = bake;
        this.cameras = gltf.cameras;
        this.animations = gltf.animations;
        if (inPlace) {
            tagSource(gltf, bake.data);
            this.scale.setScalar(1 / (bake.data.source?.scale ?? 1));
            gltf.scene.add(this);
        } else {
            this.add(gltf.scene);
        }
        gltf.scene.updateWorldMatrix(true, true);
        this.#leaves = new Leaves(this, gltf.scene);
        /** @type {MovingRoom[]} */
        this.movingRooms = [];
        bake.place(this.matrixWorld);
        gltf.scene.traverse((node) => {
            const index = node.userData.lighttight?.carries;
            const data = bake.data.movingRooms?.[index];
            if (data) this.movingRooms[index] = new MovingRoom(data, rooms[index], node, this.matrixWorld);
            const mover = node.userData.lighttight?.mover;
            if (mover !== undefined) this.#movers.push(new Mover(bake, mover, node));
        });
        gltf.scene.traverse((mesh) => {
            if (!(mesh instanceof Mesh)) return;
            // A node whose mesh has several materials becomes a group of meshes.
            const carried = /** @type {Carried} */ (mesh.userData.lighttight ?? mesh.parent?.userData.lighttight ?? {});
            if (carried.undrawn) {
                mesh.layers.disableAll(); // as hiding it would hide its children too
                return;
            }
            if (carried.sky) {
                mesh.material = asSky(mesh.material);
                return;
            }
            // Up to version 2, the places of a moving room's walls were that room's own.
            this.#lightMesh(mesh, carried.room === undefined ? carried.places : undefined);
            mesh.castShadow = carried.castsShadow !== false && !mesh.material.userData.lighttight?.clear;
            mesh.material.shadowSide = DoubleSide; // the back of a wall stops light too
        });
        this.lights = new Lights(this, bake, this.#textures, gltf.scene);
        this.exposure = new Exposure(bake);
        this.#updateBakes();
    }

    /**
     * Gives an object and its children the baked light of wherever each of their pixels is, and lets shadows fall on them.
     * @param {import('three').Object3D} object
     */
    light(object) {
        object.traverse((mesh) => mesh instanceof Mesh && this.#lightMesh(mesh));
    }

    /** The names of the doors' portals. */
    get doors() {
        return this.bake.data.portals.filter((portal) => portal.door).map((portal) => portal.name);
    }

    /**
     * Sets the light that a door lets through. Its leaf is the game's to move.
     * @param {string} name its portal's or its leaf's
     * @param {number} open from 0, which is shut, to 1
     */
    setDoor(name, open) {
        const named = this.#bakes.flatMap((bake) =>
            bake.data.portals.flatMap((portal, i) => (portal.door && (portal.name === name || portal.leaves.includes(name)) ? [{ bake, i }] : [])),
        );
        if (named.length === 0) throw new Error(`the level has no door '${name}'; it has ${this.doors.join(', ') || 'none'}`);
        for (const { bake, i } of named) bake.open[i] = open > 0 ? Math.min(open, 1) : 0;
    }

    /** The names of the groups of lamps and emissive materials. */
    get lampGroups() {
        return [...this.bake.groups.keys()];
    }

    /**
     * Multiplies all of a group's light: direct, emitted and bounced.
     * @param {string} name
     * @param {number} factor 0 is off, and 1 is as it was baked
     */
    setLampGroup(name, factor) {
        if (!this.bake.groups.has(name)) throw new Error(`the level has no lamp group '${name}'; it has ${this.lampGroups.join(', ') || 'none'}`);
        this.bake.groups.set(name, factor > 0 ? factor : 0);
    }

    /**
     * The same, and it also puts the leaves where the scene's animation has them for that much light.
     * @param {string} name its portal's or its leaf's
     * @param {number} open from 0, which is shut, to 1
     */
    moveDoor(name, open) {
        this.setDoor(name, open);
        this.bake.data.portals.forEach(({ name: own, leaves, swings = [] }, i) => {
            if (own === name || leaves.includes(name)) this.#leaves.pose(swings, this.bake.open[i]);
        });
    }

    /**
     * The name of the area that a point of the world is in.
     * @param {Vector3} position
     */
    areaAt(position) {
        return this.movingRooms.find((room) => room.areaAt(position))?.name ?? this.bake.areaAt(position.clone().applyMatrix4(this.bake.bakeFromWorld)).name;
    }

    /**
     * Call it before each frame. It gives the factor for the renderer's toneMappingExposure.
     * @param {import('three').Object3D} viewer the camera, or the character that it follows
     * @param {number} seconds since the last frame
     */
    update(viewer, seconds) {
        this.updateWorldMatrix(true, false);
        this.bake.place(this.matrixWorld);
        const eye = viewer.getWorldPosition(new Vector3());
        this.lights.materialTextures = this.#materialTextures;
        this.lights.update(eye, this.matrixWorld);
        this.#updateBakes();
        const riding = this.movingRooms.map((room) => room.areaAt(eye)).find(Boolean);
        this.#factor = this.exposure.advance(eye.applyMatrix4(this.bake.bakeFromWorld), seconds, riding);
        this.#glow.advance(this.exposure.wasCut ? Infinity : seconds);
        return this.#factor;
    }

    /**
     * Draws as renderer.render does, and adds the look's glare, bloom and afterglow.
     * @param {import('three').WebGLRenderer} renderer
     * @param {import('three').Scene} scene
     * @param {import('three').Camera} camera
     */
    render(renderer, scene, camera) {
        this.#glow.render(renderer, scene, camera, this.exposure.blended, this.#factor);
    }

    get #bakes() {
        return [this.bake, ...this.movingRooms.map((room) => room.bake)];
    }

    #updateBakes() {
        for (const mover of this.#movers) mover.update(this.bake, this.#textures);
        this.bake.update(this.matrixWorld, this.#textures);
        this.movingRooms.forEach((room, i) => room.update(this.bake, this.#textures, i));
    }

    /**
     * @param {Mesh} mesh
     * @param {[number, number]} [places]
     */
    #lightMesh(mesh, places) {
        mesh.geometry = inPlaces(mesh.geometry, places);
        mesh.receiveShadow = true;
        for (const material of [mesh.material].flat()) {
            lightMaterial(material, this.#shader, this.#textures.uniforms);
            this.#materialTextures = Math.max(this.#materialTextures, texturesOf(material));
        }
    }
}
