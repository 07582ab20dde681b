//! Compiles `shaders/` to SPIR-V, with the declarations of `src/shader_data.rs` as the include file `shared.glsl`.

use std::{env, error::Error, fs, path::Path};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

#[path = "src/shader_data.rs"]
mod shader_data;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=src/shader_data.rs");
    let out_dir = env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?;
    let compiler = Compiler::new()?;
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let content = match name {
            "shared.glsl" => shader_data::glsl(),
            _ => fs::read_to_string(Path::new("shaders").join(name)).map_err(|error| error.to_string())?,
        };
        Ok(ResolvedInclude { resolved_name: name.into(), content })
    });

    for entry in fs::read_dir("shaders")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let kind = match name.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            Some("comp") => ShaderKind::Compute,
            _ => continue,
        };
        let source = fs::read_to_string(entry.path())?;
        let compiled = compiler.compile_into_spirv(&source, kind, &name, "main", Some(&options));
        let spirv = compiled.inspect_err(|error| eprintln!("{error}"))?;
        fs::write(Path::new(&out_dir).join(name + ".spv"), spirv.as_binary_u8())?;
    }
    Ok(())
}
