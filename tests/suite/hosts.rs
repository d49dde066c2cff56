//! Inside an app's own GL context.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glarray::{Border, Context, ContextBuilder, Error, GpuArray, Kernel, Result, Rgba8, Tier};
use glow::HasContext;

use crate::support::driver::{self, inject};
use crate::support::host::{Api, Host};
use crate::support::*;

/// Calls `test` with a new host of each kind, for each tier that it has.
fn every_host(test: impl Fn(&Host, ContextBuilder)) {
    for (api, tier) in [Api::Es, Api::Core, Api::Compatibility]
        .into_iter()
        .flat_map(|api| tiers().map(move |tier| (api, tier)))
    {
        println!("{api:?} at {tier}");
        if let Some(host) = Host::new(api).filter(|host| tier < Tier::Es31 || host.reaches((3, 1), (4, 3))) {
            test(&host, Context::builder().tier(tier));
        }
    }
}

/// Every way that the crate has of using GL.
fn workload(ctx: &Context) -> Result<()> {
    for shape in [[5, 7], [301, 203]] {
        let data: Vec<i16> = noise(1, shape[0] * shape[1]);
        let array = ctx.upload_shaped(&data, &shape)?;
        assert_same("transfer", &array.start_read()?.wait()?, &data);
        assert_eq!(ctx.reduce_sum(&array)?, data.iter().map(|&x| i64::from(x)).sum());
        let turned = [&data[shape[1]..], &data[..shape[1]]].concat();
        assert_same("stencil", &ctx.stencil(&array, "x(1,0)", Border::Wrap)?.to_vec()?, &turned);
    }
    let mut keys: Vec<u32> = noise(3, 5000);
    let (array, low) = (ctx.upload(&keys)?, keys.iter().filter(|&&key| key < 1 << 31).count() as u32);
    keys.sort_unstable();
    assert_same("sort", &ctx.sort(&array)?.to_vec()?, &keys);
    assert_eq!(ctx.histogram(&array, 2, 0.0..=2f64.powi(32))?.to_vec()?, [low, 5000 - low]);
    let names = ["a", "b", "c"];
    let split = names
        .iter()
        .fold(Kernel::builder().input::<[f32; 4]>("x"), |kernel, name| kernel.output::<Rgba8>(name));
    let split = split.body("a = x; b = x.wzyx; c = x.yyyy;").build(ctx)?;
    let wide = ctx.upload(&[[2.0f32, -1.0, 0.2, 0.0]])?;
    let (parts, profile) = ctx.profile(|| split.call().arg("x", &wide).run_all())?;
    assert!(!profile.passes.is_empty() && wide.item()? == [2.0, -1.0, 0.2, 0.0]);
    assert_eq!(
        names.map(|name| parts.take::<Rgba8>(name).unwrap().item().unwrap().0),
        [[255, 0, 51, 0], [0, 51, 0, 255], [0; 4]]
    );
    let source = "precision highp float; uniform sampler2D picture; varying vec2 tex_coord;
                  void main() { if (tex_coord.y > 0.5) discard; gl_FragColor = texture2D(picture, tex_coord); }";
    let (lower_half, pixels) =
        (Kernel::builder().input::<Rgba8>("picture").fragment(source).build(ctx)?, noise::<Rgba8>(2, 12));
    let drawn: GpuArray<Rgba8> =
        lower_half.call().arg("picture", &ctx.upload_shaped(&pixels, &[4, 3])?).run()?;
    assert_eq!(drawn.to_vec()?, [&pixels[..6], &[Rgba8::default(); 6]].concat());
    Ok(())
}

#[test]
fn hostile_state_changes_no_result_and_is_left_as_found() {
    every_host(|host, builder| {
        let objects = driver::seen().objects;
        host.check_guest(builder.max_texture_size(128), workload);
        assert_eq!(driver::seen().objects, objects);
    });
}

#[test]
fn errors_and_panics_leave_the_state_as_found() {
    every_host(|host, builder| {
        host.check_guest(builder, |ctx| {
            let (array, before) = (ctx.upload(&[1i32, 2])?, host.snapshot());
            assert_fails(Kernel::builder().fragment("void main() { nonsense }").build(ctx), &["rejected"]);
            for call in 0..8 {
                inject(|faults| faults.calls_until_failure = Some(call));
                let outcome = ctx.map(&array, &format!("x + {call}")).and_then(|sum| sum.to_vec());
                inject(|faults| faults.calls_until_failure = None);
                assert!(
                    matches!(outcome, Err(Error::OutOfMemory(_)))
                        || outcome == Ok(vec![1 + call as i32, 2 + call as i32])
                );
            }
            records::panic_at_next_record();
            assert!(catch_unwind(AssertUnwindSafe(|| ctx.reduce_sum(&array))).is_err());
            host.assert_unchanged(&before);
            assert_eq!(ctx.reduce_sum(&array)?, 3);
            Ok(())
        });
    });
}

#[test]
fn the_apps_own_errors_are_neither_blamed_nor_lost() {
    every_host(|host, builder| {
        let ctx = host.guest(builder).unwrap();
        // SAFETY: each call only fails.
        let mistakes: [(&dyn Fn(), u32); 3] = unsafe {
            [
                (&|| host.gl.disable(1), glow::INVALID_ENUM),
                (&|| host.gl.line_width(-1.0), glow::INVALID_VALUE),
                (
                    &|| host.gl.buffer_data_size(glow::ARRAY_BUFFER, 4, glow::STATIC_DRAW),
                    glow::INVALID_OPERATION,
                ),
            ]
        };
        for (mistake, code) in mistakes {
            mistake();
            assert_eq!(ctx.reduce_sum(&ctx.upload(&[1i32, 2]).unwrap()), Ok(3));
            assert_eq!(host.errors(), [code]);
        }
        driver::take_complaints();
    });
}

#[test]
fn nothing_is_done_or_deleted_while_another_context_is_current() {
    every_host(|host, builder| {
        let objects = driver::seen().objects;
        let ctx = host.guest(builder.clone()).unwrap();
        let array = ctx.map(&ctx.upload(&[1i32, 2]).unwrap(), "x*2").unwrap();
        assert_eq!(ctx.reduce_sum(&array), Ok(6));
        host.make_current(false);
        assert_eq!(array.to_vec(), Err(Error::NotCurrent));
        assert!(matches!(host.guest(builder.clone()), Err(Error::NoDevice(_))));

        // The other context's guest gives the same names to its own objects.
        let other = Host::new(Api::Es).unwrap();
        let other_ctx = other.guest(Context::builder()).unwrap();
        let other_array = other_ctx.upload(&[7i32, 8]).unwrap();
        assert_eq!(ctx.upload(&[0, 0]).err(), Some(Error::NotCurrent));
        drop((ctx, array));
        assert_eq!(other_ctx.reduce_sum(&other_array), Ok(15));
        drop((other_ctx, other_array));

        host.make_current(true);
        drop(host.guest(builder).unwrap());
        assert_eq!((driver::seen().objects, host.errors()), (objects, vec![]));
    });
}

#[test]
fn a_private_context_gives_the_thread_back() {
    every_host(|host, builder| {
        host.check_guest(builder, |guest| {
            let private = Context::new()?;
            assert!(host.is_current());
            let sums = [&private, guest, &private].map(|ctx| ctx.reduce_sum(&ctx.upload(&[1i32, 2, 3])?));
            assert_eq!(sums, [Ok(6), Ok(6), Ok(6)]);
            // SAFETY: the call is refused before it looks at the name.
            assert_fails(unsafe { private.import_texture::<Rgba8>(1, &[1, 1]) }, &["from_loader"]);
            Ok(())
        });
    });
}

#[test]
fn desktop_gl_is_used_where_egl_has_no_es_and_needs_no_es_shaders() {
    if Host::new(Api::Core).is_none() {
        inject(|faults| faults.lacks_es = true);
        return assert_fails(driver::builder().build(), &["neither"]);
    }
    for lacks_es_shaders in [false, true] {
        for tier in tiers().filter(|&tier| tier < Tier::Es31 || !is_slow_driver()) {
            inject(|faults| (faults.lacks_es, faults.lacks_es_shaders) = (true, lacks_es_shaders));
            let ctx = driver::builder().tier(tier).max_texture_size(128).build().unwrap();
            assert!(!ctx.info().version.contains("ES"), "{}", ctx.info());
            workload(&ctx).unwrap();
            assert_eq!(driver::take_complaints(), [""; 0]);
        }
    }
}

/// A texture with GL's default filter, which cannot be sampled as it is.
fn texture(host: &Host, [internal, format, ty]: [u32; 3], [height, width]: [usize; 2], bytes: &[u8]) -> u32 {
    let (gl, [width, height]) = (&host.gl, [width as i32, height as i32]);
    // SAFETY: the callers' bytes fill the texture.
    unsafe {
        let name = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_2D, Some(name));
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        let pixels = glow::PixelUnpackData::Slice(Some(bytes));
        gl.tex_image_2d(glow::TEXTURE_2D, 0, internal as i32, width, height, 0, format, ty, pixels);
        if host.reaches((3, 0), (3, 3)) {
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_SWIZZLE_R, glow::BLUE as i32);
        }
        name.0.get()
    }
}

/// The texture's RGBA bytes, read by the app itself in a plain state.
fn contents(host: &Host, name: u32, [height, width]: [usize; 2]) -> Vec<Rgba8> {
    let (gl, mut pixels) = (&host.gl, vec![Rgba8::default(); width * height]);
    // SAFETY: the vector has room for the texture.
    unsafe {
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        let name = NonZeroU32::new(name).map(glow::NativeTexture);
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, name, 0);
        gl.disable(glow::FRAMEBUFFER_SRGB);
        if !gl.version().is_embedded {
            driver::function::<extern "C" fn(u32, f32)>(c"glPixelTransferf")(0x0D14, 1.0);
        }
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        (glow::PACK_SWAP_BYTES..=glow::PACK_SKIP_PIXELS)
            .chain([0x8758, 0x93A4])
            .for_each(|name| gl.pixel_store_i32(name, 0));
        gl.pixel_store_i32(glow::PACK_ALIGNMENT, 4);
        let bytes = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        gl.read_pixels(0, 0, width as i32, height as i32, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
    }
    host.errors();
    driver::take_complaints();
    pixels
}

const RGBA8: [u32; 3] = [glow::RGBA, glow::RGBA, glow::UNSIGNED_BYTE];

#[test]
fn textures_are_copied_both_ways_as_stored() {
    for (is_srgb, lacks_srgb_switches, shape) in
        [(false, false, [3, 1001]), (true, false, [37, 45]), (true, true, [37, 45])]
    {
        inject(|faults| faults.lacks_srgb_switches = lacks_srgb_switches);
        every_host(|host, builder| {
            let format = if is_srgb && host.reaches((3, 0), (3, 0)) {
                [glow::SRGB8_ALPHA8, RGBA8[1], RGBA8[2]]
            } else {
                RGBA8
            };
            let pixels: Vec<Rgba8> = noise(1, shape[0] * shape[1]);
            let name = texture(host, format, shape, bytemuck::cast_slice(&pixels));
            host.check_guest(builder, |ctx| {
                // SAFETY: the texture has this shape.
                let frame: GpuArray<Rgba8> = unsafe { ctx.import_texture(name, &shape) }?;
                let (pending, turned) = (ctx.map(&frame, "x")?, ctx.map(&frame, "x.gbar")?);
                // SAFETY: as above.
                unsafe { turned.reshape(&[pixels.len()])?.reshape(&shape)?.copy_to_texture(name) }?;
                assert_eq!((ctx.stats().bytes_uploaded, ctx.stats().bytes_read), (0, 0));
                assert_same("imported", &pending.to_vec()?, &pixels);
                Ok(())
            });
            let turned: Vec<Rgba8> = pixels.iter().map(|&Rgba8([r, g, b, a])| Rgba8([g, b, a, r])).collect();
            assert_same("exported", &contents(host, name, shape), &turned);
            // SAFETY: the texture exists, and the query gives one integer.
            let filter = unsafe {
                host.gl.bind_texture(glow::TEXTURE_2D, NonZeroU32::new(name).map(glow::NativeTexture));
                host.gl.get_tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER)
            };
            assert_eq!(filter as u32, glow::NEAREST_MIPMAP_LINEAR);
        });
    }
}

#[test]
fn other_formats_are_converted_and_bad_textures_are_refused() {
    every_host(|host, builder| {
        let rgb = texture(host, [glow::RGB, glow::RGB, glow::UNSIGNED_BYTE], [1, 2], &[1, 2, 3, 4, 5, 6]);
        let (is_es3, values) = (host.reaches((3, 0), (3, 0)), [[1e30f32, -0.1, 100_001.0, 2.5]; 2]);
        let modern = |format| is_es3.then(|| texture(host, format, [1, 2], bytemuck::cast_slice(&values)));
        let floats = modern([glow::RGBA32F, glow::RGBA, glow::FLOAT]);
        let integers = modern([glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT]);
        // SAFETY: the texture is only named.
        let cube = unsafe {
            host.gl.create_texture().inspect(|&name| host.gl.bind_texture(glow::TEXTURE_CUBE_MAP, Some(name)))
        };
        host.check_guest(builder, |ctx| {
            // SAFETY: each shape is right, or is given only where GL can tell that it is not.
            unsafe {
                let import = |name: u32, shape: &[usize]| ctx.import_texture::<Rgba8>(name, shape);
                assert_eq!(import(rgb, &[1, 2])?.to_vec()?, [Rgba8([1, 2, 3, 255]), Rgba8([4, 5, 6, 255])]);
                if let Some(floats) = floats.filter(|_| ctx.info().has_float_targets) {
                    ctx.map(&ctx.import_texture::<[f32; 4]>(floats, &[1, 2])?, "-x")?
                        .copy_to_texture(floats)?;
                    assert_eq!(
                        ctx.import_texture::<[f32; 4]>(floats, &[1, 2])?.to_vec()?,
                        values.map(|texel| texel.map(|x| -x))
                    );
                }
                assert_fails(import(0, &[1, 2]), &["not the name of a texture"]);
                assert_fails(import(9999, &[1, 2]), &["9999", "not the name of a texture"]);
                assert_fails(import(cube.unwrap().0.get(), &[1, 2]), &["GL_TEXTURE_2D"]);
                assert_fails(import(rgb, &[2]), &["two axes"]);
                assert_fails(import(rgb, &[0, 2]), &["empty"]);
                integers.inspect(|&integers| assert_fails(import(integers, &[1, 2]), &["integers"]));
                if host.reaches((3, 1), (3, 0)) {
                    assert_fails(import(rgb, &[2, 1]), &["[1, 2]", "[2, 1]"]);
                    assert_fails(
                        ctx.zeros::<Rgba8>(&[3, 3])?.copy_to_texture(rgb),
                        &["copy_to_texture", "[3, 3]"],
                    );
                }
            }
            assert_eq!(driver::take_complaints().len(), 1, "binding the cube map");
            Ok(())
        });
    });
}

#[test]
fn a_context_that_shares_objects_is_still_another_context() {
    let host = Host::new(Api::Es).unwrap();
    let ctx = host.guest(Context::builder()).unwrap();
    let (array, sibling) = (ctx.upload(&[1i32, 2]).unwrap(), Host::sharing(Api::Es, Some(&host)).unwrap());
    // On ES 2.0, Mesa shares everything that the crate uses.
    let sum = ctx.reduce_sum(&array);
    assert!(sum == Err(Error::NotCurrent) || (sum == Ok(3) && !sibling.reaches((3, 0), (3, 0))), "{sum:?}");
    host.make_current(true);
    assert_eq!(ctx.reduce_sum(&array), Ok(3));
}

#[test]
fn a_deleted_program_that_is_still_in_use_is_not_destroyed() {
    every_host(|host, builder| {
        let ctx = host.guest(builder).unwrap();
        host.use_own_program();
        // SAFETY: the context is current.
        let in_use = || unsafe { host.gl.get_parameter_program(glow::CURRENT_PROGRAM) };
        let program = in_use().unwrap();
        // SAFETY: the program exists.
        unsafe { host.gl.delete_program(program) };
        assert_fails(ctx.reduce_sum(&ctx.upload(&[1, 2]).unwrap()), &["glUseProgram(0)"]);
        assert_eq!(in_use(), Some(program));
    });
}

#[test]
fn a_private_context_leaves_the_thread_free_until_it_is_used_and_when_asked() {
    let ctx = Context::new().unwrap();
    assert!(!host::is_any_current());
    let array = ctx.upload(&[1, 2]).unwrap();
    assert!(host::is_any_current());
    ctx.release_thread();
    assert!(!host::is_any_current());
    assert_eq!(array.to_vec().unwrap(), [1, 2]);
}
