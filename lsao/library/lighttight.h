/* Opens a Lighttight bake (.lsao), finds a point's area, samples its light, moves its doors and dims its lamps. C99 and
 * C++.
 *
 * An open bake never changes, so any number of threads may read it. Its doors are in their first state. Positions are
 * the scene's own, in metres with y up. A normal may have any length. */
#ifndef LIGHTTIGHT_H
#define LIGHTTIGHT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __ELF__
#pragma GCC visibility push(default)
#endif
/* NOLINTBEGIN(modernize-use-using): C has no aliases */

typedef struct LighttightBake LighttightBake;

enum { LIGHTTIGHT_EXTERIOR = 0, LIGHTTIGHT_NO_PORTAL = 0xffff };

/* Whose cells a point reads. The numbers hold only within one bake; across bakes, areas go by name. */
typedef struct LighttightPlace {
    uint32_t area;
    uint32_t portal; /* set in a doorway, where two areas are blended; 0xfffe in hidden space, which is dark */
} LighttightPlace;

/* In the order of lsao.glsl's storage buffers. */
typedef enum LighttightTable {
    LIGHTTIGHT_GRIDS,
    LIGHTTIGHT_BRICKS,
    LIGHTTIGHT_PORTALS,
    LIGHTTIGHT_CELLS,
    LIGHTTIGHT_LAMP_LAYER,
    LIGHTTIGHT_SUN_LAYER
} LighttightTable;

/* Both give NULL on failure, and then write the reason to `error` unless that is NULL. The path is UTF-8. */
LighttightBake* lighttightOpen(const char* path, char* error, size_t errorSize);
/* The bytes are not needed after it returns. */
LighttightBake* lighttightOpenMemory(const void* bytes, size_t size, char* error, size_t errorSize);
void lighttightClose(LighttightBake* bake);

/* The exterior included. */
uint32_t lighttightAreaCount(const LighttightBake* bake);
/* UTF-8 that lives as long as the bake, or NULL if there is no such area. */
const char* lighttightAreaName(const LighttightBake* bake, uint32_t area);

/* The place of a surface that faces along `normal`; with NULL for that, of a point in the air. */
LighttightPlace lighttightPlace(const LighttightBake* bake, const double position[3], const float normal[3]);
/* From 0, in a sealed room, to 1, on open ground. It is 0 for a place that the bake does not have. */
float lighttightAmbient(const LighttightBake* bake, LighttightPlace place, const double position[3],
                        const float normal[3]);

/* Writes the baked light: the linear RGB that a white diffuse surface shows, but for the direct light of the sun and
 * the lamps. The two colours are those that the open sky, and the sun face on, would give that surface; NULL is black.
 */
void lighttightLight(const LighttightBake* bake, LighttightPlace place, const double position[3], const float normal[3],
                     const float skyColor[3], const float sunColor[3], float light[3]);
/* Gives 1 and writes the direction towards the sun whose bounce the bake holds, or gives 0 if it holds none. */
int lighttightSun(const LighttightBake* bake, float toSun[3]);

/* lsao.glsl takes positions relative to this. */
void lighttightOrigin(const LighttightBake* bake, double origin[3]);
/* The bytes to upload, which live as long as the bake. A bake with no portals has none of those. A colour layer
 * that the bake lacks is one word. */
const void* lighttightTable(const LighttightBake* bake, LighttightTable table, size_t* size);

/* Doors are numbered from 0, within one bake. */
uint32_t lighttightDoorCount(const LighttightBake* bake);
/* Its portal's name, as UTF-8 that lives as long as the bake, or NULL if there is no such door. */
const char* lighttightDoorName(const LighttightBake* bake, uint32_t door);

/* Groups of lamps and emissive materials are numbered from 0, within one bake. */
uint32_t lighttightLampGroupCount(const LighttightBake* bake);
/* UTF-8 that lives as long as the bake, or NULL if there is no such group. */
const char* lighttightLampGroupName(const LighttightBake* bake, uint32_t group);

/* How open each door is, how bright each lamp group, and the light that goes with that. One bake may have many. */
typedef struct LighttightDoors LighttightDoors;

/* In the first state, or NULL if there is no memory. The bake must outlive it. */
LighttightDoors* lighttightNewDoors(const LighttightBake* bake);
void lighttightFreeDoors(LighttightDoors* doors);
/* From 0, which is shut, to 1. No other thread may use `doors` or its bake meanwhile. An unknown door is ignored. */
void lighttightSetDoor(LighttightDoors* doors, uint32_t door, float fraction);
/* It is 0 for an unknown door. */
float lighttightDoorFraction(const LighttightDoors* doors, uint32_t door);
/* Multiplies a group's baked light: 0 is off, and 1, which it has at first, is as it was baked. Its direct light is the
 * engine's to dim. No other thread may use `doors` or its bake meanwhile. An unknown group is ignored. */
void lighttightSetLampGroup(LighttightDoors* doors, uint32_t group, float factor);
/* It is 0 for an unknown group. */
float lighttightLampGroupFactor(const LighttightDoors* doors, uint32_t group);
/* The bake in this state, for all the functions above. It lives as long as `doors`; do not close it. */
const LighttightBake* lighttightDoorsBake(const LighttightDoors* doors);

/* Bytes of a table of lighttightDoorsBake() that must be uploaded again. Both numbers are multiples of 4. */
typedef struct LighttightChange {
    LighttightTable table;
    size_t offset;
    size_t size;
} LighttightChange;

/* All that has changed since the last call, or since lighttightNewDoors(). The array lasts until the next call. */
const LighttightChange* lighttightTakeChanges(LighttightDoors* doors, size_t* count);

/* A room that moves, such as a lift's cabin, has a bake of its own. They are numbered from 0, within one bake. */
uint32_t lighttightMovingRoomCount(const LighttightBake* bake);
/* The name of the node that it rides with, as UTF-8 that lives as long as the bake, or NULL if there is no such room.
 */
const char* lighttightMovingRoomName(const LighttightBake* bake, uint32_t room);
/* Its bake, for all the functions above, or NULL. Take positions and normals back to where the node is at rest, and
 * give the light outside its windows as the sky's colour. It lives as long as `bake`; do not close it. */
const LighttightBake* lighttightMovingRoomBake(const LighttightBake* bake, uint32_t room);
/* Each of such a room's openings to the outside is a door of its bake, even a window. So a state with the others shut
 * has what comes in by one alone. For such a door this gives 1, its middle and its outward direction, at rest;
 * otherwise 0. */
int lighttightOpening(const LighttightBake* bake, uint32_t door, double middle[3], float outward[3]);

/* NOLINTEND(modernize-use-using) */
#ifdef __ELF__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
