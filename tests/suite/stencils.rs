//! Neighbour reads, borders, edges and slices.

use bytemuck::Pod;
use fastrand::Rng;
use glarray::{Border, Context, Element, GpuArray, Kernel, Result, Rgba8, f16};

use crate::support::grid::{BORDERS, neighbour};
use crate::support::*;

fn read_source(offsets: &[isize]) -> String {
    format!("x({})", offsets.iter().map(isize::to_string).collect::<Vec<_>>().join(","))
}

/// Checks a sum of reads, each with a weight of its own, so that any wrong element shows.
fn check_reads(ctx: &Context, shape: &[usize], reads: &[Vec<isize>], border: Border) -> Result<()> {
    let data: Vec<i32> = noise::<i16>(1, shape.iter().product()).into_iter().map(i32::from).collect();
    let terms: Vec<String> = reads
        .iter()
        .enumerate()
        .map(|(k, offsets)| format!("{}*{}", 2 * k + 1, read_source(offsets)))
        .collect();
    let at = |index: usize, offsets| neighbour(index, offsets, shape, border).map_or(3, |index| data[index]);
    let expected: Vec<i32> = (0..data.len())
        .map(|index| (1..).step_by(2).zip(reads).map(|(weight, offsets)| weight * at(index, offsets)).sum())
        .collect();
    let found = ctx.stencil(&ctx.upload_shaped(&data, shape)?, &terms.join(" + "), border)?;
    assert_same((shape, reads, border), &found.to_vec()?, &expected);
    Ok(())
}

#[test]
fn every_border_is_right_from_one_cell_to_thin_grids() {
    let shapes = [
        [1, 1],
        [1, 2],
        [2, 1],
        [3, 3],
        [4, 5],
        [9, 17],
        [47, 61],
        [48, 64],
        [1, 2500],
        [2500, 1],
        [1200, 3],
        [3, 1201],
        [170, 101],
    ];
    let reads = [vec![0, 0], vec![-1, 0], vec![0, 1], vec![2, -3], vec![-5, 6]];
    every_tier(|ctx| {
        shapes.iter().try_for_each(|shape| {
            BORDERS.iter().try_for_each(|&border| check_reads(ctx, shape, &reads, border))
        })
    });
}

#[test]
fn random_stencils_are_right_in_one_to_three_dimensions() {
    every_tier(|ctx| {
        let mut rng = Rng::with_seed(2);
        for case in 0..30 {
            let shape: Vec<usize> = match case % 6 {
                0 => vec![rng.usize(1..9)],
                1 => vec![rng.usize(2000..6000)],
                2 => vec![rng.usize(30..70), rng.usize(30..90)],
                3 => vec![rng.usize(1..5), rng.usize(1..5), rng.usize(1..5)],
                4 => vec![rng.usize(9..14), rng.usize(9..14), rng.usize(16..30)],
                _ => vec![rng.usize(20..40), rng.usize(20..40), 3],
            };
            // Now and then the radius exceeds the array.
            let reach = if rng.u8(..4) == 0 { 150 } else { 3 };
            let reads: Vec<Vec<isize>> =
                (0..3).map(|_| shape.iter().map(|_| rng.isize(-reach..=reach)).collect()).collect();
            check_reads(ctx, &shape, &reads, BORDERS[case % 5])?;
        }
        Ok(())
    });
}

fn shifts<T: Element>(ctx: &Context, make: impl Fn(usize) -> T, border: Border, outside: T) -> Result<()> {
    let (shape, offsets) = ([41, 67], [1, -3]);
    let data: Vec<T> = (0..41 * 67).map(make).collect();
    let expected: Vec<T> = (0..data.len())
        .map(|index| neighbour(index, &offsets, &shape, border).map_or(outside, |index| data[index]))
        .collect();
    let found = ctx.stencil(&ctx.upload_shaped(&data, &shape)?, &read_source(&offsets), border)?;
    assert_same(&found, &found.to_vec()?, &expected);
    Ok(())
}

#[test]
fn every_element_type_has_neighbours() {
    every_tier(|ctx| {
        shifts(ctx, |k| k as f32, Border::Constant(-0.5), -0.5)?;
        shifts(ctx, |k| f16::from_f32(k as f32), Border::Constant(1e9), f16::INFINITY)?;
        shifts(ctx, |k| !k as u32, Border::Constant(4e9), 4_000_000_000)?;
        shifts(ctx, |k| -(k as i16), Border::Constant(-2.5), -2)?;
        shifts(ctx, |k| (k * 23) as u16, Border::Mirror, 0)?;
        shifts(ctx, |k| k as i8, Border::Wrap, 0)?;
        shifts(ctx, |k| k as u8, Border::Constant(300.0), 255)?;
        shifts(ctx, |k| k % 3 == 0, Border::Constant(1.0), true)?;
        shifts(ctx, |k| [k as f32, 0.5], Border::Constant(7.0), [7.0; 2])?;
        shifts(
            ctx,
            |k| [k as f32, 1.0, 2.0, 3.0],
            Border::Color([4.0, 5.0, 6.0, 7.0]),
            [4.0, 5.0, 6.0, 7.0],
        )?;
        shifts(
            ctx,
            |k| Rgba8((k as u32 * 77_777).to_le_bytes()),
            Border::Color([1.0, 0.0, 0.2, 2.0]),
            Rgba8([255, 0, 51, 255]),
        )
    });
}

#[test]
fn offsets_can_come_from_scalars_loops_and_data() {
    let shape = [50, 70];
    let data: Vec<i16> = noise(3, 50 * 70);
    every_tier(|ctx| {
        let x = ctx.upload_shaped(&data, &shape)?;
        for border in BORDERS {
            let at = |index: usize, offsets: [isize; 2]| {
                i32::from(neighbour(index, &offsets, &shape, border).map_or(3, |index| data[index]))
            };
            let check = |source: &str, n: i32, expected: &dyn Fn(usize) -> i32| {
                let found: GpuArray<i32> =
                    ctx.expr(source).arg("x", &x).arg("n", n).arg("f", n as f32).border(border).run()?;
                assert_same(
                    (source, n, border),
                    &found.to_vec()?,
                    &(0..data.len()).map(expected).collect::<Vec<_>>(),
                );
                Ok(())
            };
            for n in [1, 6, -200] {
                check("x(1, n)", n, &|index| at(index, [1, n as isize]))?;
            }
            check("x(int(f), 1)", 5, &|index| at(index, [5, 1]))?;
            check("x(x % 9, uint(x) % 300u)", 0, &|index| {
                at(index, [isize::from(data[index] % 9), (data[index] as u32 % 300) as isize])
            })?;
            let window = "int s; for (int r = -n; r <= n; r++) for (int c = -n; c <= n; c++) s += x(r, c); s";
            check(window, 2, &|index| (-2..=2).flat_map(|r| (-2..=2).map(move |c| at(index, [r, c]))).sum())?;
        }
        let far = |border| {
            ctx.expr("x(n)")
                .arg("x", ctx.upload(&[1, 2, 3])?)
                .arg("n", i32::MAX)
                .border(border)
                .run::<i32>()?
                .to_vec()
        };
        assert_eq!((far(Border::Clamp)?, far(Border::Wrap)?), (vec![3, 3, 3], vec![2, 3, 1]));
        Ok(())
    });
}

#[test]
fn the_edge_body_covers_exactly_the_outer_ring() {
    every_tier(|ctx| {
        for (shape, width) in [
            (&[50usize, 71][..], 1),
            (&[50, 71], 6),
            (&[50, 71], 0),
            (&[5, 4], 2),
            (&[5000], 3),
            (&[12, 13, 19], 2),
        ] {
            let offsets = vec![1; shape.len()];
            let kernel = Kernel::builder()
                .input::<i32>("x")
                .body(&read_source(&offsets))
                .edge(width, "return -x;")
                .build(ctx)?;
            let data: Vec<i32> = (1..=shape.iter().product::<usize>() as i32).collect();
            let expected = (0..data.len()).map(|index| {
                let is_on_edge = coordinates(index, shape)
                    .iter()
                    .zip(shape)
                    .any(|(&at, length)| at < width || at + width >= *length);
                if is_on_edge {
                    -data[index]
                } else {
                    data[neighbour(index, &offsets, shape, Border::Clamp).unwrap()]
                }
            });
            let found: GpuArray<i32> = kernel.call().arg("x", ctx.upload_shaped(&data, shape)?).run()?;
            assert_same((shape, width), &found.to_vec()?, &expected.collect::<Vec<_>>());
        }
        assert_fails(Kernel::builder().body("1.0").edge(1, "1.0 +").build(ctx), &["edge, line 1"]);
        Ok(())
    });
}

#[test]
fn maps_fuse_on_both_sides_of_a_stencil() {
    let (shape, data) = ([60, 80], floats(4, 60 * 80));
    every_tier(|ctx| {
        let (array, row) = (ctx.upload(&data)?.reshape(&shape)?, ctx.upload(&data[..80])?);
        // The border stands for elements of the mapped array, not of its input.
        let run = |store: bool| {
            let stored = |array: GpuArray<f32>| if store { array.eval().map(|()| array) } else { Ok(array) };
            let call = ctx
                .expr("x(-1,0) + x(0,2) + r(-1)")
                .arg("x", stored(ctx.map(&array, "x*3.0 + 1.0")?)?)
                .arg("r", &row);
            ctx.map(&stored(call.border(Border::Constant(0.5)).run()?)?, "x*x")?.to_vec()
        };
        assert_eq!(passes(ctx, || run(false))?, 1);
        assert_same("fused", &run(false)?, &run(true)?);
        let corner = (0.5 + (data[2] * 3.0 + 1.0) + 0.5f32).powi(2);
        assert!((run(false)?[0] - corner).abs() < 1e-5);

        let twice = ctx.stencil(&ctx.stencil(&array, "x(0,1)", Border::Wrap)?, "x(1,0)", Border::Wrap)?;
        assert_each("twice", &twice.to_vec()?, &Vec::from_iter(0..data.len()), |found, &index| {
            *found == data[neighbour(index, &[1, 1], &shape, Border::Wrap).unwrap()]
        });
        assert_sum(
            "sum",
            ctx.reduce_sum(&ctx.stencil(&array, "x(3,3)", Border::Wrap)?)?,
            data.iter().map(|&x| x.into()),
        );
        Ok(())
    });
}

#[test]
fn bad_stencils_are_errors() {
    every_tier(|ctx| {
        let m = ctx.zeros::<f32>(&[4, 5])?;
        assert_fails(ctx.stencil(&m, "x + x(1)", Border::Clamp), &["[4, 5]", "1 index", "column 5"]);
        assert_fails(ctx.stencil(&m, "x(0,0,1)", Border::Clamp), &["[4, 5]", "3 index"]);
        assert_fails(ctx.stencil(&m, "x(0.5, 1)", Border::Clamp), &["integer"]);
        assert_fails(ctx.stencil(&m, "x(0,1)", Border::Color([0.0; 4])), &["Border::Color", "f32"]);
        assert!(ctx.stencil(&ctx.zeros::<f32>(&[0, 5])?, "x(0,1)", Border::Wrap)?.to_vec()?.is_empty());
        Ok(())
    });
}

fn slices<T: Element + Pod>(ctx: &Context, rng: &mut Rng, shape: &[usize]) -> Result<()> {
    let data: Vec<T> = noise(5, shape.iter().product());
    let array = ctx.upload_shaped(&data, shape)?;
    for axis in 0..shape.len() {
        let start = rng.usize(..shape[axis]);
        let range = start..rng.usize(start..=shape[axis]);
        let expected: Vec<T> = (0..data.len())
            .filter(|&index| range.contains(&coordinates(index, shape)[axis]))
            .map(|index| data[index])
            .collect();
        let found = array.slice(axis, range.clone())?;
        assert_eq!(found.shape()[axis], range.len());
        assert_same::<u8>(
            (&array, axis, range),
            bytemuck::cast_slice(&found.to_vec()?),
            bytemuck::cast_slice(&expected),
        );
    }
    Ok(())
}

#[test]
fn slices_keep_every_bit() {
    every_tier(|ctx| {
        let rng = &mut Rng::with_seed(6);
        for shape in [&[3001usize][..], &[37, 53], &[20, 30, 3], &[500, 5]] {
            slices::<f32>(ctx, rng, shape)?;
            slices::<u8>(ctx, rng, shape)?;
        }
        slices::<f16>(ctx, rng, &[37, 53])?;
        slices::<[f32; 2]>(ctx, rng, &[37, 53])?;
        slices::<Rgba8>(ctx, rng, &[37, 53])?;

        let ramp: GpuArray<f32> = ctx.expr("float(i)").shape(&[3, 4]).run()?;
        assert_eq!(ramp.slice(0, 1..=1)?.slice(1, ..2)?.to_vec()?, [4.0, 5.0]);
        assert_eq!(ctx.reduce_sum(&ramp.slice(1, 3..)?)?, 21.0);
        assert_eq!(ramp.slice(0, ..)?.shape(), [3, 4]);
        assert_fails(ramp.slice(2, ..), &["slice", "axis 2", "[3, 4]"]);
        assert_fails(ramp.slice(0, 2..5), &["slice", "2..5", "[3, 4]"]);
        assert_fails(ramp.slice(0, 4..), &["slice", "4..3"]);
        Ok(())
    });
}

#[test]
fn strided_rows_upload_without_their_padding() {
    every_tier(|ctx| {
        for (shape, stride) in [
            (&[48usize, 64][..], 80),
            (&[37, 41, 3], 128),
            (&[700, 3], 4),
            (&[3, 5000], 5001),
            (&[9], 2),
            (&[0, 4], 4),
        ] {
            let row: usize = shape[1..].iter().product();
            let data: Vec<u16> = noise(7, (shape[0] * stride).saturating_sub(stride - row));
            let expected: Vec<u16> = data.chunks(stride).flat_map(|padded| &padded[..row]).copied().collect();
            assert_same(shape, &ctx.upload_strided(&data, shape, stride)?.to_vec()?, &expected);
        }
        assert_fails(ctx.upload_strided(&[0u8; 100], &[4, 5], 4), &["stride is 4", "5 elements"]);
        assert_fails(ctx.upload_strided(&[0u8; 28], &[4, 5], 8), &["needs 29", "28"]);
        assert_fails(ctx.upload_strided(&[0u8; 28], &[4, 5], usize::MAX), &["needs"]);
        Ok(())
    });
}
