"""What the tests and the measurements share: scenes built in Blender, and pictures of them from Cycles and vrlab."""

import math
import os
import subprocess
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

Point = tuple[float, float, float]
Pixels = NDArray[np.float32]


def vrlab(*arguments: str | Path) -> str:
    ended = subprocess.run([os.environ["VRLAB"], *arguments], capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    return ended.stdout


def start_scene(eye: Point, target: Point, world: Point = (0, 0, 0)) -> None:
    """An empty scene whose camera sees what `vrlab render --mono` does."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*world, 1)
    camera = bpy.data.cameras.new("Camera")
    camera.sensor_fit, camera.angle_y = "VERTICAL", math.radians(100)
    scene.camera = place(camera, eye, target)

    scene.render.engine = "CYCLES"
    cycles = scene.cycles
    cycles.max_bounces = cycles.diffuse_bounces = cycles.transparent_max_bounces = 64
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = 0
    cycles.pixel_filter_type, cycles.use_adaptive_sampling = "BOX", False


def place(data: bpy.types.ID, position: Point, target: Point) -> bpy.types.Object:
    placed = bpy.data.objects.new(data.name, data)
    placed.location = position
    placed.rotation_euler = (Vector(target) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(placed)
    return placed


def add_light(kind: str, position: Point, target: Point = (0, 0, 0), **settings: Any) -> bpy.types.Object:
    light = bpy.data.lights.new(kind.title(), kind)
    for name, value in settings.items():
        setattr(light, name, value)
    return place(light, position, target)


def add_box(position: Point, size: Point, color: Point = (0.7, 0.7, 0.7), turn_deg: float = 0) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1, location=position, scale=size, rotation=(0, 0, math.radians(turn_deg)))
    material = bpy.data.materials.new("Paint")
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = (*color, 1), 1
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


def cycles_picture(file: Path, size_px: tuple[int, int], samples: int, *, denoise: bool = False) -> Pixels:
    """Linear, with the view's exposure."""
    scene = bpy.context.scene
    render = scene.render
    (render.resolution_x, render.resolution_y), render.filepath = size_px, str(file)
    render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising = samples, denoise
    bpy.ops.render.render(write_still=True)
    return np.asarray(read_picture(file) * 2**scene.view_settings.exposure, np.float32)


def read_picture(file: Path) -> Pixels:
    return pixels_of(bpy.data.images.load(str(file)))


def pixels_of(image: bpy.types.Image) -> Pixels:
    """RGB, from the bottom row up."""
    return np.array(image.pixels[:], np.float32).reshape(image.size[1], image.size[0], 4)[..., :3]
