//! Raw fragment shaders.

use glarray::{Error, GpuArray, Kernel, Rgba8, Tier};

use crate::support::*;

const SCALE: &str = "
precision highp float;
uniform sampler2D matrix;
uniform float factor;
varying vec2 tex_coord;
void main() {
    vec4 texel = texture2D(matrix, tex_coord);
    gl_FragColor = vec4(texel.r * factor, texel.gba);
}";

#[test]
fn a_shader_runs_on_any_picture_and_feeds_back() {
    every_tier(|ctx| {
        let kernel =
            Kernel::builder().input::<Rgba8>("matrix").uniform::<f32>("factor").fragment(SCALE).build(ctx)?;
        for shape in [[64, 64], [1, 1], [3, 5], [1, 2000], [2000, 1], [37, 101]] {
            let pixel = |k: usize, factor: usize| {
                Rgba8([(k % 61 * factor) as u8, (k % 251) as u8, (k / 251) as u8, 255])
            };
            let pixels = |factor| (0..shape[0] * shape[1]).map(|k| pixel(k, factor)).collect::<Vec<_>>();
            let mut picture = ctx.map(&ctx.upload_shaped(&pixels(1), &shape)?, "x")?;
            for _ in 0..2 {
                picture = kernel.call().arg("matrix", &picture).arg("factor", 2.0).run()?;
            }
            assert_eq!(picture.shape(), shape);
            assert_same(shape, &ctx.map(&picture, "x")?.to_vec()?, &pixels(4));
        }
        Ok(())
    });
}

#[test]
fn es3_shaders_write_floats() {
    const RAMP: &str = "
        #version 300 es
        precision highp float;
        uniform highp sampler2D base;
        uniform uvec2 offset;
        in vec2 tex_coord;
        out vec4 colour;
        void main() { colour = texture(base, tex_coord) + vec4(floor(gl_FragCoord.xy), offset); }";
    every_tier(|ctx| {
        let kernel = Kernel::builder()
            .input::<[f32; 4]>("base")
            .uniform::<[u32; 2]>("offset")
            .fragment(RAMP)
            .build(ctx);
        if !ctx.info().has_float_targets {
            assert!(matches!(kernel, Err(Error::Unsupported(_))));
            return Ok(());
        }
        assert!(ctx.info().tier >= Tier::Es3);
        let call = kernel?.call().arg("base", ctx.full(&[1, 1], [0.5f32; 4])?).arg("offset", [1000u32, 7]);
        let found: GpuArray<[f32; 4]> = call.shape(&[2, 3]).run()?;
        assert_eq!(found.to_vec()?[5], [2.5, 1.5, 1000.5, 7.5]);
        Ok(())
    });
}

#[test]
fn a_discarded_fragment_is_zero() {
    const HALF: &str = "varying mediump vec2 tex_coord; void main() { if (tex_coord.y < 0.5) discard; gl_FragColor = vec4(1.0); }";
    every_tier(|ctx| {
        ctx.full(&[16, 16], Rgba8([9; 4]))?.eval()?;
        let found =
            Kernel::builder().fragment(HALF).build(ctx)?.call().shape(&[16, 16]).run::<Rgba8>()?.to_vec()?;
        assert_same("halves", &found, &[[Rgba8([0; 4]); 128], [Rgba8([255; 4]); 128]].concat());
        Ok(())
    });
}

#[test]
fn mistakes_are_set_beside_the_source() {
    every_tier(|ctx| {
        let declared = || Kernel::builder().input::<Rgba8>("matrix").uniform::<f32>("factor");
        let faulty = declared()
            .fragment(&format!("\n#version 100{}", SCALE.replace("texel.r *", "nothing *")))
            .build(ctx);
        let Err(Error::Source(error)) = &faulty else { panic!("{faulty:?}") };
        assert_eq!((error.part, error.line), ("fragment", 9));
        assert_fails(faulty, &["gl_FragColor = vec4(nothing * factor", "^"]);
        assert!(matches!(declared().fragment("").build(ctx), Err(Error::Source(_))));

        assert_fails(
            Kernel::builder().input::<Rgba8>("matrix").fragment(SCALE).build(ctx),
            &["`factor`", "float"],
        );
        assert_fails(
            Kernel::builder().input::<Rgba8>("matrix").uniform::<i32>("factor").fragment(SCALE).build(ctx),
            &["`factor`"],
        );
        assert_fails(
            Kernel::builder().input::<u8>("matrix").fragment(SCALE).build(ctx),
            &["`matrix`", "Rgba8"],
        );
        assert_fails(declared().body("1.0").fragment(SCALE).build(ctx), &["`fragment`"]);
        let call = declared().fragment(SCALE).build(ctx)?.call().arg("factor", 1.0);
        assert_fails(
            call.clone().arg("matrix", ctx.zeros::<Rgba8>(&[4])?).run::<Rgba8>(),
            &["`matrix`", "two axes"],
        );
        assert_fails(
            call.clone().arg("matrix", ctx.zeros::<Rgba8>(&[1, 1 << 17])?).run::<Rgba8>(),
            &["`matrix`", "must fit"],
        );
        assert_fails(call.arg("matrix", ctx.zeros::<Rgba8>(&[4, 4])?).run::<f32>(), &["f32", "Rgba8"]);
        Ok(())
    });
}
