"""One button in the 3D viewport's header, which shows the scene in vrlab."""

from pathlib import Path

import bpy

from .export import export
from .viewer import Viewer, ViewerError

viewer = Viewer()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="vrlab", description="The program, or its name if it is on PATH", subtype="FILE_PATH", default="vrlab"
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class ViewInVr(bpy.types.Operator):
    """Export a copy of the scene, and show it in vrlab"""

    bl_idname = "vrlab.view"
    bl_label = "View in VR"

    def execute(self, context: bpy.types.Context) -> set[str]:
        file = copy_file()
        program = bpy.path.abspath(context.preferences.addons[__package__].preferences.program)
        try:
            for warning in export(context.scene, file):
                self.report({"WARNING"}, warning)
        except (OSError, RuntimeError) as error:
            self.report({"ERROR"}, f"{file} cannot be written: {error}")
            return {"CANCELLED"}
        try:
            viewer.show(program, file, log=Path(bpy.app.tempdir, "vrlab.log"))
        except ViewerError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


def copy_file() -> Path:
    """Beside the .blend, so that a bake stays with it, and under a name that no export of the user's own has."""
    return Path(bpy.data.filepath or Path(bpy.app.tempdir, "untitled.blend")).with_suffix(".vrlab.glb")


def draw_button(header: bpy.types.Header, _context: bpy.types.Context) -> None:
    header.layout.operator(ViewInVr.bl_idname, icon="PLAY")


register_classes, unregister_classes = bpy.utils.register_classes_factory([Preferences, ViewInVr])


def register() -> None:
    register_classes()
    bpy.types.VIEW3D_HT_header.append(draw_button)


def unregister() -> None:
    bpy.types.VIEW3D_HT_header.remove(draw_button)
    unregister_classes()
