//! Operations whose speed depends on the shape. The peers are ndarray, with rayon where it has it.

use glarray::Border;
use ndarray::{Array2, ArrayView1, ArrayViewD, Zip};
use rayon::prelude::*;

use crate::case::{Case, Sample};

pub fn rows<T: Sample>(case: &Case<T>) {
    let (&Case { shape, len, bytes, .. }, last) = (case, case.shape.len() - 1);
    let (columns, mut out) = (shape[last], vec![T::default(); len]);
    let mut matrix_out = Array2::from_elem([len / columns, columns], T::default());
    let whole = || ArrayViewD::from_shape(shape, case.host()).expect("the count is the same");
    case.row(
        "upload",
        bytes,
        |ctx, _| ctx.upload_shaped(case.host(), shape),
        || out.copy_from_slice(case.host()),
    );
    let mut received = out.clone();
    case.row("read_into", bytes, |_, a| a.read_into(&mut received), || out.copy_from_slice(case.host()));
    let doubled = |(y, &x): (&mut T, &T)| *y = x.plus(x);
    case.row(
        "map",
        2 * bytes,
        |ctx, a| ctx.map(a, "x*2")?.eval(),
        || out.par_iter_mut().zip(case.host()).with_min_len(1 << 14).for_each(doubled),
    );

    let (row, column) = (case.samples(&[columns]), case.samples(&[&shape[..last], &[1]].concat()));
    for (work, other, sides) in
        [("zip with a row", &row, [1, columns]), ("zip with a column", &column, [len / columns, 1])]
    {
        let moved = 2 * bytes + sides[0] * sides[1] * size_of::<T>();
        case.streaming(
            work,
            moved,
            |ctx, a| ctx.zip(a, other.on(ctx), "x + y")?.eval(),
            || {
                let other =
                    ndarray::ArrayView2::from_shape(sides, other.host()).expect("the count is the same");
                Zip::from(&mut matrix_out)
                    .and(case.matrix())
                    .and_broadcast(other)
                    .par_for_each(|z, &x, &y| *z = x.plus(y));
            },
        );
    }
    for (axis, length) in shape.iter().enumerate() {
        let blocks = || case.host().chunks(shape[axis..].iter().product());
        let append = |mut all: Vec<T>, part: &[T]| {
            all.extend_from_slice(part);
            all
        };
        case.streaming(
            &format!("sum_axis {axis}"),
            bytes + 4 * len / length,
            |ctx, a| ctx.sum_axis(a, axis),
            || case.fold_axis(axis, T::Wide::default(), |sum, x| sum + x.into()),
        );
        case.row(
            &format!("cumsum {axis}"),
            bytes + 4 * len,
            |ctx, a| ctx.cumsum(a, axis),
            || {
                let (mut sums, inner): (Vec<T::Wide>, _) =
                    (case.host().iter().map(|&x| x.into()).collect(), shape[axis + 1..].iter().product());
                sums.par_chunks_mut(length * inner).with_min_len((1 << 14) / (length * inner)).for_each(
                    |block| {
                        (inner..block.len()).for_each(|k| block[k] = block[k - inner] + block[k]);
                    },
                );
                sums
            },
        );
        if axis == 0 || axis == last {
            let moved = 2 * bytes / length * (length - 1);
            case.streaming(
                &format!("slice {axis}"),
                moved,
                |_, a| a.slice(axis, 1..)?.eval(),
                || blocks().map(|block| &block[block.len() / length..]).fold(Vec::with_capacity(len), append),
            );
            case.streaming(
                &format!("concat {axis}"),
                4 * bytes,
                |ctx, a| ctx.concat(&[a, a], axis)?.eval(),
                || blocks().flat_map(|block| [block; 2]).fold(Vec::with_capacity(2 * len), append),
            );
        }
    }
    let products = |line: ArrayView1<T>, row: &[T]| {
        line.iter().zip(row).fold(T::Wide::default(), |sum, (&x, &y)| sum + T::Wide::from(x) * y.into())
    };
    case.streaming(
        "matvec",
        bytes + 4 * len / columns + columns * size_of::<T>(),
        |ctx, a| ctx.matvec(&a.reshape(&[len / columns, columns])?, row.on(ctx)),
        || {
            let row = row.host();
            Zip::from(case.matrix().rows()).par_map_collect(|line| products(line, row))
        },
    );
    case.streaming(
        "transpose",
        2 * bytes,
        |ctx, a| ctx.transpose(a)?.eval(),
        || whole().t().as_standard_layout().into_owned(),
    );

    let channel = if last == 2 { ",0" } else { "" };
    let cross = format!("x + x(-1,0{channel}) + x(1,0{channel}) + x(0,-1{channel}) + x(0,1{channel})");
    let (down, right) = (len / shape[0], len / shape[0] / shape[1]);
    case.row(
        "stencil",
        2 * bytes,
        |ctx, a| ctx.stencil(a, &cross, Border::Clamp)?.eval(),
        || {
            let host = case.host();
            out[down..len - down].par_chunks_mut(1 << 14).enumerate().for_each(|(chunk, out)| {
                let [a, b, c, d, e] = [0, down - right, down, down + right, 2 * down]
                    .map(|at| &host[(chunk << 14) + at..][..out.len()]);
                (0..out.len()).for_each(|k| out[k] = a[k].plus(b[k]).plus(c[k]).plus(d[k]).plus(e[k]));
            });
        },
    );
}
