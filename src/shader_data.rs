//! Every constant and struct that Rust and GLSL share. `build.rs` includes this file and writes the GLSL from it.
//!
//! Fields are ordered so that C and GLSL agree without padding; a test checks each offset against the SPIR-V.
//! Light, ambient and emissive values have been multiplied by the scene's exposure.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

trait Glsl {
    fn name() -> String;
}

macro_rules! glsl_names {
    ($($type:ty: $name:literal),*) => {
        $(impl Glsl for $type {
            fn name() -> String {
                $name.into()
            }
        })*
    };
}
glsl_names!(u32: "uint", f32: "float", UVec2: "uvec2", Vec2: "vec2", Vec3: "vec3", Vec4: "vec4", Mat4: "mat4");

impl<T: Glsl, const N: usize> Glsl for [T; N] {
    fn name() -> String {
        format!("{}[{N}]", T::name())
    }
}

macro_rules! shared {
    (
        constants { $($(#[$constant_doc:meta])* $constant:ident = $value:expr;)* }
        specialization { $($(#[$key_doc:meta])* $key:ident: $key_name:ident,)* }
        $($(#[$doc:meta])* struct $struct:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$constant_doc])* pub const $constant: u32 = $value;)*

        /// What a pipeline is compiled for.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct Specialization { $($(#[$key_doc])* pub $key: u32,)* }

        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $struct { $($(#[$field_doc])* pub $field: $type,)* }
            impl Glsl for $struct {
                fn name() -> String {
                    stringify!($struct).into()
                }
            }
        )*

        /// All of this file, as GLSL.
        pub fn glsl() -> String {
            let mut text = String::new();
            $(text += &format!("#define {} {}\n", stringify!($constant), $constant);)*
            for (id, name) in [$(stringify!($key_name)),*].iter().enumerate() {
                text += &format!("layout(constant_id = {id}) const uint {name} = 0;\n");
            }
            $(
                text += &format!("struct {} {{\n", $struct::name());
                $(text += &format!("    {} {};\n", <$type as Glsl>::name(), stringify!($field));)*
                text += "};\n";
            )*
            text
        }

        /// Each struct's name, size and field offsets.
        #[cfg(test)]
        pub fn layouts() -> Vec<(&'static str, usize, Vec<usize>)> {
            vec![$((stringify!($struct), size_of::<$struct>(), vec![$(std::mem::offset_of!($struct, $field)),*])),*]
        }
    };
}

shared! {
    constants {
        BINDING_FRAME = 0;
        BINDING_OBJECTS = 1;
        BINDING_VERTEX_EXTRAS = 2;
        BINDING_TEXTURES = 3;
        BINDING_UV_MAPPINGS = 4;
        BINDING_LIGHT_SPHERES = 5;
        BINDING_LIGHT_CONES = 6;
        BINDING_LIGHT_COLORS = 7;
        BINDING_STORED_SPHERES = 8;
        BINDING_STORED_CONES = 9;
        BINDING_BINS = 10;
        BINDING_SHADOW_MAPS = 11;
        BINDING_FEW_SHADOW_MAPS = 12;
        BINDING_PATCHES = 13;
        BINDING_ATLAS = 14;
        BINDING_ATLAS_DEPTHS = 15;
        BINDING_CACHE = 16;
        BINDING_DEPTH_RANGES = 17;
        BINDING_DEPTH_RANGES_OUT = 18;
        BINDING_RARE_MATERIALS = 19;
        BINDING_SKY = 20;

        /// These are bound only where a mesh deforms.
        BINDING_BIND_VERTICES = 21;
        BINDING_INFLUENCES = 22;
        BINDING_MORPH_OFFSETS = 23;
        BINDING_JOINTS = 24;
        BINDING_MORPH_WEIGHTS = 25;
        BINDING_POSITIONS_OUT = 26;
        BINDING_ATTRIBUTES_OUT = 27;

        BINDING_BAKED = 28;
        BINDING_LIGHTMAP_UVS = 29;
        BINDING_LIGHTMAP_REGIONS = 30;
        BINDING_LIGHTMAPS = 31;
        BINDING_GRID_CELLS = 32;
        BINDING_GRID_SPLITS = 33;
        BINDING_GRID_ROOMS = 34;
        BINDING_REFLECTIONS = 35;

        /// Bits of `Specialization::surface`. A material's textures follow one another in the order of their bits.
        BASE_COLOR_MAP = 1 << 0;
        METALLIC_ROUGHNESS_MAP = 1 << 1;
        NORMAL_MAP = 1 << 2;
        OCCLUSION_MAP = 1 << 3;
        EMISSIVE_MAP = 1 << 4;
        SPECULAR_MAP = 1 << 5;
        SPECULAR_COLOR_MAP = 1 << 6;
        CLEARCOAT_MAP = 1 << 7;
        CLEARCOAT_ROUGHNESS_MAP = 1 << 8;
        CLEARCOAT_NORMAL_MAP = 1 << 9;
        TRANSMISSION_MAP = 1 << 10;
        GLOSS_MAP = 1 << 11;
        DETAIL_COLOR_MAP = 1 << 12;
        DETAIL_NORMAL_MAP = 1 << 13;
        DETAIL_MASK = 1 << 14;
        LIGHTMAP = 1 << 15;
        ALL_MAPS = (1 << 16) - 1;
        /// Some map has a transform or reads the second UV set.
        MAPPED_UVS = 1 << 16;
        VERTEX_COLORS = 1 << 17;
        UNLIT = 1 << 18;
        MASKED = 1 << 19;
        BLENDED = 1 << 20;
        DOUBLE_SIDED = 1 << 21;
        /// With neither, the mesh is of triangles.
        LINES = 1 << 22;
        POINTS = 1 << 23;
        GLASS = 1 << 24;
        ADDITIVE = 1 << 25;
        /// Its specular, occlusion or reflection factors are not the plain ones.
        TUNED = 1 << 26;
        SPECULAR_COLOR_MODE = 1 << 27;
        CLEARCOAT = 1 << 28;
        TRANSMISSIVE = 1 << 29;
        WORLD_ALIGNED = 1 << 30;
        CATCHES_SHADOWS = 1 << 31;

        /// Bits of `Specialization::options`.
        REFERENCE = 1 << 0;
        DITHER = 1 << 1;
        SPECULAR_AA = 1 << 2;
        ALPHA_TO_COVERAGE = 1 << 3;
        SUNS = 1 << 4;
        SUN_SHADOWS = 1 << 5;
        SPOT_SHADOWS = 1 << 6;
        CUBE_SHADOWS = 1 << 7;
        /// All the scene's shadow maps fit a uniform buffer.
        FEW_SHADOW_MAPS = 1 << 8;
        SKY = 1 << 9;
        GRADIENT_FOG = 1 << 10;
        HEIGHT_FOG = 1 << 11;
        BAKED = 1 << 12;
        /// Of one mesh: it takes its baked light from the lightmaps and not from the grid.
        LIGHTMAPPED = 1 << 13;

        TONEMAP_NEUTRAL = 0;
        TONEMAP_REINHARD = 1;
        TONEMAP_NONE = 2;
        TONEMAP_AGX = 3;

        VIEW_LIT = 0;
        VIEW_LIGHTS = 1;
        VIEW_CASCADES = 2;
        VIEW_OVERDRAW = 3;

        /// The most that desktop GPUs allow in a uniform buffer.
        UNIFORM_BYTES = 65536;
        LIGHT_SLOTS = UNIFORM_BYTES / size_of::<LightSphere>() as u32;
        FEW_SHADOW_MAP_SLOTS = UNIFORM_BYTES / size_of::<ShadowMap>() as u32;
        /// The light bins' steps in depth.
        BIN_SLICES = 32;
        /// The side of the largest piece in which the atlas is restored and summarised.
        PATCH_TEXELS = 32;
        SKIN_GROUP_SIZE = 64;
        SKY_BLURRED_LEVELS = 4;
        /// A branch of the irradiance grid is a room's number, or this plus a split's.
        GRID_SPLIT = 1 << 30;
        GRID_ROOMS_A_ROW = 512;
        REFLECTION_SLOTS = 16;
    }

    specialization {
        surface: SURFACE,
        options: OPTIONS,
        tonemap: TONEMAP,
        view: VIEW,
        /// The shadow filter reads texels whose centres are less than this far away in x and in y.
        filter_radius_texels: FILTER_RADIUS_TEXELS,
        /// How many 32-bit words hold a bit for each light of the scene.
        bin_words: BIN_WORDS,
        /// Each eye's image is binned in this many tiles each way.
        bin_tiles: BIN_TILES,
        reflection_probes: REFLECTION_PROBES,
    }

    struct Sun {
        to_light: Vec3,
        first_map: u32,
        illuminance: Vec3,
        /// One for each cascade; 0 without shadows.
        map_count: u32,
        /// The squared distance from the head at which each map ends.
        map_ends_m2: Vec4,
    }

    struct Atmosphere {
        fog_colors: [Vec4; 8],
        ambient: Vec3,
        last_fog_stop: f32,
        height_fog_color: Vec3,
        height_fog_thickness: f32,
        height_fog_falloff_per_m: f32,
        height_fog_base_m: f32,
        fog_start_m: f32,
        fog_stops_per_m: f32,
    }

    struct Frame {
        clip_from_world: [Mat4; 2],
        eye_from_world: [Mat4; 2],
        eye_position: [Vec4; 2],
        /// On the plane one metre ahead: the first bin tile's top left corner, then the step to the next tile.
        eye_tiles: [Vec4; 2],
        suns: [Sun; 8],
        atmosphere: Atmosphere,
        head_position: Vec3,
        light_count: u32,
        /// Lights are sorted: first those with one shadow map, then those with six, then the rest.
        spot_shadows_end: u32,
        cube_shadows_end: u32,
        tiles_per_px: Vec2,
        /// slice = log2(depth in metres) * slices_per_octave + slice_at_one_m
        slices_per_octave: f32,
        slice_at_one_m: f32,
        atlas_texels: f32,
        uv_per_texel: f32,
        unused: Vec3,
        sun_count: u32,
    }

    /// A reflection probe. Its corners are relative to its position.
    struct ReflectionBox {
        position: Vec3,
        fade_per_m: f32,
        low: Vec3,
        first_blurred_level: f32,
        high: Vec3,
        unused: f32,
        /// The brightness there of matte surfaces that face up each axis, and down it.
        facing_high: Vec3,
        unused_too: f32,
        facing_low: Vec3,
        unused_also: f32,
    }

    struct Baked {
        boxes: [ReflectionBox; REFLECTION_SLOTS as usize],
        grid_origin: Vec3,
        grid_cells_per_m: f32,
        grid_last_cell: Vec3,
        grid_lift_m: f32,
        /// From one cell's number to the next along each axis.
        grid_strides: Vec3,
        unused: f32,
        grid_uvw_per_texel: Vec3,
        unused_too: f32,
    }

    struct GridSplit {
        plane: Vec4,
        sides: UVec2,
        unused: UVec2,
    }

    /// A point or a spot is in three parts, so that each array fits a uniform buffer. Those read faster than storage.
    struct LightSphere {
        position: Vec3,
        inverse_range_m2: f32,
    }

    /// A point has no axis, and a cone that everything is inside.
    struct LightCone {
        axis: Vec3,
        cos_outer: f32,
    }

    struct LightColor {
        /// Divided by the square of `cos_ramp`.
        intensity: Vec3,
        /// The inner cone's cosine less the outer's.
        cos_ramp: f32,
    }

    /// How to find a point in one tile of the atlas. Points are relative to `origin`.
    struct ShadowMap {
        /// Atlas UV for each metre, at a depth of one metre.
        u_axis: Vec3,
        /// Half a texel beyond the tile's centre, so that rounding down finds the nearest corner of a texel.
        centre_u: f32,
        v_axis: Vec3,
        centre_v: f32,
        /// With perspective, depth = depth_term / z. Without, depth_term + z, where z runs along `z_axis`.
        depth_term: f32,
        /// A receiver is lifted along its normal by z * (lift_for_slope * slope + lift_flat) metres.
        lift_for_slope: f32,
        lift_flat: f32,
        /// How far from the centre the filter still lies within the tile.
        reach_uv: f32,
        z_axis: Vec3,
        /// Below 1 while the shadow fades in or out.
        strength: f32,
        origin: Vec3,
        unused: f32,
    }

    /// A rectangle of the atlas with even corners.
    struct Patch {
        origin_texels: UVec2,
        size_texels: UVec2,
    }

    struct Object {
        world_from_object_rows: [Vec4; 3],
    }

    /// Arrays in place of vectors keep it to 20 bytes.
    struct VertexAttributes {
        uv: [f32; 2],
        /// Four signed 16-bit fractions, and four of 8 bits.
        normal: [u32; 2],
        tangent: u32,
    }

    /// This and the next two are the parts of a `scene::Deformation`.
    struct BindVertex {
        position: Vec4,
        normal: Vec4,
        tangent: Vec4,
        /// The first, and the one past the last.
        influences: UVec2,
        offsets: UVec2,
    }

    struct Influence {
        joint: u32,
        weight: f32,
    }

    struct MorphOffset {
        position: Vec3,
        target: u32,
        normal: Vec4,
        tangent: Vec4,
    }

    /// Pushed for each mesh that is deformed.
    struct SkinJob {
        /// Among the bind vertices, and in the vertex arena.
        first_read: u32,
        first_written: u32,
        vertex_count: u32,
        first_joint: u32,
        first_weight: u32,
        is_flat: u32,
    }

    /// The attributes that few meshes have.
    struct VertexExtras {
        second_uv: Vec2,
        /// Four 16-bit fractions.
        color: UVec2,
    }

    /// From both UV sets, as one vec4, to a texture's coordinates.
    struct UvMapping {
        u_from_uvs: Vec4,
        v_from_uvs: Vec4,
        offset: Vec4,
    }

    /// Pushed for each draw.
    struct Material {
        base_color: Vec4,
        emissive: Vec3,
        alpha_cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        /// Indexes both the textures and their UV mappings.
        first_map: u32,
        /// How far a simplified surface may lie inside its own shadow caster. Negative if it takes no shadows.
        sunk_m: f32,
        /// −1 for mirrored objects, else 1.
        handedness: f32,
        /// Indexes the `RareMaterial`s.
        rare: u32,
    }

    /// What only some of a surface's bits read.
    struct RareMaterial {
        u_from_world: Vec4,
        v_from_world: Vec4,
        /// Direct diffuse, direct specular, indirect diffuse, indirect specular.
        occlusion_shares: Vec4,
        /// A dielectric's f0 before its strength, or the colour of `SPECULAR_COLOR_MODE`.
        specular_color: Vec3,
        f90: f32,
        lightmap_radiance: Vec3,
        least_reflectance: f32,
        shadow_color: Vec3,
        reflection_strength: f32,
        coat_weight: f32,
        coat_roughness: f32,
        coat_normal_scale: f32,
        transmission: f32,
        unused: Vec2,
        /// 1 where glass ignores its alpha, else 0.
        least_alpha: f32,
        detail_normal_scale: f32,
    }
}
