//! The files that users hand to vrlab: settings, scenes and governor loads. No test here needs a GPU.

mod animation;
mod bake;
mod blender;
mod check;
mod config;
mod damaged;
mod defaults;
mod deformation;
mod finishes;
mod geometry;
mod governor;
mod init;
mod ktx2;
mod lab_flags;
mod lights;
mod loads;
mod manual;
mod materials;
mod moved_lights;
mod mutation;
mod scene_file;
mod support;
