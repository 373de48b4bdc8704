// What the tests ask of an engine, and what it answers. three_shots.js and godot_shots.gd both speak this.

export type Triple = [number, number, number];

export interface Point {
    position: Triple;
    normal: Triple;
}

export interface Shot {
    eye: Triple;
    target: Triple;
    /** The metres that an orthographic picture spans. With none, it is in perspective. */
    span?: number;
    /** The picture's side in pixels. */
    size?: number;
    /** The sun and the lamps are off unless this is set. */
    direct?: boolean;
    /** A small white diffuse square, which moves. */
    patch?: Point;
    /** The centre of a white diffuse ball of radius 0.3 m, which moves. */
    ball?: Triple;
    /** The level's meshes cast their shadows, and are not seen. */
    hidesLevel?: boolean;
    /** These doors are set first, and stay so. */
    doors?: Record<string, number>;
    /** Likewise for the factors of these lamp groups. */
    lamps?: Record<string, number>;
    /** Where the first moving room's node is put, and stays. */
    room?: Triple;
    /** Likewise for the node named "carried" and the bone named "bone". */
    carried?: Triple;
    /** The time since the shot before, for the exposure. With none, the shot is a cut. */
    seconds?: number;
    /** The picture has the look's glare and bloom, and comes with its pixels. */
    glows?: boolean;
    /** Where the look is picked, if not at the eye. */
    viewer?: Triple;
}

/** In linear RGB, before the exposure. The background is 1. */
export interface Picture {
    centre: Triple;
    mean: Triple;
    /** The most in any channel of any pixel. */
    peak: number;
    /** In stops. */
    exposure: number;
    /** Of the eye. */
    area: string;
    /** Floats, four to a pixel, in Base64. */
    pixels?: string;
}

export interface Engine {
    name: 'godot' | 'three';
    /** `level` is the level's folder, from the project's. */
    shoot(project: string, level: string, shots: Shot[]): Promise<Picture[]>;
    /** Opens the project as a user would, and fails if that shows no level or gives an error. */
    open(project: string): Promise<void>;
}
