//! The other operations, at each size. The peers are rayon, ndarray and plain loops.

use std::cmp::Ordering;

use glarray::{Border, Context, GpuArray};
use ndarray::{Array2, Zip, s};
use rayon::prelude::*;

use crate::case::{Case, Data, Sample};
use crate::table::Demand;

/// Fills its first slice from the starts of the other two.
type Loop<'a, T> = &'a (dyn Fn(&mut [T], &[T], &[T]) + Sync);

pub fn rows<T: Sample>(case: &Case<T>) {
    element_wise(case);
    reductions(case);
    filters(case);
    orderings(case);
}

fn order<T: Sample>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).expect("no sample is NaN")
}

/// Combines the results of `each` on chunks, so that the inner loops are plain.
fn chunked<T: Sync, R: Send>(
    data: &[T],
    each: impl Fn(&[T]) -> R + Send + Sync,
    combine: impl Fn(R, R) -> R + Send + Sync,
) -> Option<R> {
    data.par_chunks(1 << 14).map(each).reduce_with(combine)
}

/// Sixteen running sums, which the compiler can vectorise.
fn sum_by_lanes<T: Sample>(data: &[T], term: impl Fn(T::Wide) -> T::Wide) -> T::Wide {
    let mut sums = [T::Wide::default(); 16];
    data.chunks(16)
        .for_each(|chunk| sums.iter_mut().zip(chunk).for_each(|(sum, &x)| *sum = *sum + term(x.into())));
    sums.into_iter().fold(T::Wide::default(), |a, b| a + b)
}

fn element_wise<T: Sample>(case: &Case<T>) {
    let &Case { shape, len, bytes, .. } = case;
    let (other, mut out) = (case.samples(shape), vec![T::default(); len]);
    case.row("to_vec", bytes, |_, a| a.to_vec(), || case.host().to_vec());
    case.row(
        "start_read and view",
        bytes,
        |_, a| a.start_read()?.view().map(drop),
        || out.copy_from_slice(case.host()),
    );
    case.row("write", bytes, |_, a| a.write(case.host()), || out.copy_from_slice(case.host()));
    let (half, stride) = ([shape[0], shape[1] / 2], shape[1]);
    case.row(
        "upload_strided",
        bytes / 2,
        |ctx, _| ctx.upload_strided(case.host(), &half, stride),
        || case.matrix().slice(s![.., ..half[1]]).to_owned(),
    );
    case.row(
        "full",
        bytes,
        |ctx, _| ctx.full(shape, T::from_real(1.0))?.eval(),
        || out.fill(T::from_real(1.0)),
    );
    let mut each = |f: Loop<T>, [x, y]: [&[T]; 2]| {
        out.par_chunks_mut(1 << 14)
            .enumerate()
            .for_each(|(chunk, out)| f(out, &x[chunk << 14..], &y[chunk << 14..]));
    };
    let pair = || [case.host(), other.host()];
    let add =
        |z: &mut [T], x: &[T], y: &[T]| z.iter_mut().zip(x).zip(y).for_each(|((z, &x), &y)| *z = x.plus(y));
    case.streaming(
        "zip",
        3 * bytes,
        |ctx, a| ctx.zip(a, other.on(ctx), "x + y")?.eval(),
        || each(&add, pair()),
    );
    case.row(
        "two operators",
        3 * bytes,
        |ctx, a| (a + a + other.on(ctx)).run()?.eval(),
        || each(&add, pair()),
    );
    let ten = |z: &mut [T], x: &[T], _: &[T]| {
        z.iter_mut().zip(x).for_each(|(z, &x)| *z = (0..10).fold(x, |x, _| x.plus(T::from_real(1.0))))
    };
    case.row(
        "ten maps",
        2 * bytes,
        |ctx, a| (0..10).try_fold(a.clone(), |a, _| ctx.map(&a, "x + 1"))?.eval(),
        || each(&ten, pair()),
    );
    let reals = || case.host().par_iter().with_min_len(1 << 14).map(|x| x.real().sqrt()).collect::<Vec<_>>();
    case.row("map_to f32, sqrt", bytes + 4 * len, |ctx, a| ctx.map_to::<f32>(a, "sqrt(x)")?.eval(), reals);
}

fn reductions<T: Sample>(case: &Case<T>) {
    let (&Case { shape, len, bytes, .. }, zero) = (case, T::Wide::default());
    macro_rules! total {
        ($x:ident => $term:expr) => {
            chunked(case.host(), |chunk| sum_by_lanes(chunk, |$x| $term), |a, b| a + b)
        };
    }
    let (least, greatest) = (|a: T, b: T| if b < a { b } else { a }, |a: T, b: T| if b > a { b } else { a });
    let extreme = || chunked(case.host(), |chunk| chunk.iter().copied().fold(chunk[0], greatest), greatest);
    let place = || extreme().map(|best| case.host().iter().position(|&x| x == best));
    case.streaming("reduce_sum", bytes, Context::reduce_sum, || total!(x => x));
    case.row(
        "map, then reduce_sum",
        bytes,
        |ctx, a| ctx.reduce_sum(&ctx.map(a, "x*2")?),
        || total!(x => x + x),
    );
    case.row("reduce_mean", bytes, Context::reduce_mean, || total!(x => x));
    case.row("reduce_min", bytes, Context::reduce_min, extreme);
    case.streaming("reduce_max", bytes, Context::reduce_max, extreme);
    case.row("argmin", bytes, Context::argmin, place);
    case.streaming("argmax", bytes, Context::argmax, place);
    case.row("reduce", bytes, |ctx, a| ctx.reduce(a, T::default(), "a + b"), || total!(x => x));
    case.row("dot", bytes, |ctx, a| ctx.dot(a, a), || total!(x => x * x));
    case.row("norm", bytes, Context::norm, || total!(x => x * x));
    case.row("variance", bytes, Context::variance, || [total!(x => x), total!(x => x * x)]);
    let is_seven = |ctx: &Context, a: &GpuArray<T>| ctx.map_to(a, "x == 7");
    let any = || {
        chunked(
            case.host(),
            |chunk| chunk.iter().fold(false, |any, &x| any | (x == T::from_real(7.0))),
            |a, b| a | b,
        )
    };
    case.row("map, then any", bytes, |ctx, a| ctx.any(&is_seven(ctx, a)?), any);
    case.row("map, then all", bytes, |ctx, a| ctx.all(&is_seven(ctx, a)?), any);

    // A place is found with the best so far, where that was, and the count so far.
    let places =
        |axis| {
            case.fold_axis(axis, (T::default(), 0, 0), |(best, at, k), x| {
                if x > best { (x, k, k + 1) } else { (best, at, k + 1) }
            })
        };
    let sums = |axis| case.fold_axis(axis, zero, |sum, x| sum + x.into());
    case.row("mean_axis 1", bytes, |ctx, a| ctx.mean_axis(a, 1), || sums(1));
    case.row("reduce_axis 0", bytes, |ctx, a| ctx.reduce_axis(a, 0, T::default(), "a + b"), || sums(0));
    case.streaming(
        "min_axis 0",
        bytes,
        |ctx, a| ctx.min_axis(a, 0),
        || case.fold_axis(0, T::from_real(T::TOP), least),
    );
    case.streaming(
        "max_axis 1",
        bytes,
        |ctx, a| ctx.max_axis(a, 1),
        || case.fold_axis(1, T::default(), greatest),
    );
    case.streaming("argmin_axis 0", bytes, |ctx, a| ctx.argmin_axis(a, 0), || places(0));
    case.streaming("argmax_axis 1", bytes, |ctx, a| ctx.argmax_axis(a, 1), || places(1));
    let running = || {
        let mut peaks = case.host().to_vec();
        (1..len).for_each(|k| peaks[k] = greatest(peaks[k - 1], peaks[k]));
        peaks
    };
    case.row(
        "scan, flat",
        2 * bytes,
        |ctx, a| ctx.scan(&a.reshape(&[len])?, 0, T::default(), "max(a, b)"),
        running,
    );

    let right = case.samples(&[shape[1], 64]);
    let product = Demand { bytes, operations: 2 * 64 * len };
    case.demanding(
        "matmul by 64 columns",
        product,
        None,
        |ctx, a| ctx.matmul(a, right.on(ctx)),
        || {
            let right =
                Array2::from_shape_fn([shape[1], 64], |(r, c)| T::Wide::from(right.host()[64 * r + c]));
            case.matrix().mapv(T::Wide::from).dot(&right)
        },
    );
}

/// The peers compute the interior only.
fn filters<T: Sample>(case: &Case<T>) {
    let &Case { shape, len, bytes, .. } = case;
    let correlate = |input: &[T], offsets: &[usize]| {
        let mut out = vec![T::default(); input.len().saturating_sub(offsets[offsets.len() - 1])];
        out.par_chunks_mut(1 << 12).enumerate().for_each(|(chunk, out)| {
            let mut sums = vec![0.0; out.len()];
            for offset in offsets {
                sums.iter_mut()
                    .zip(&input[(chunk << 12) + offset..])
                    .for_each(|(sum, x)| *sum += 0.11 * x.real());
            }
            out.iter_mut().zip(sums).for_each(|(y, sum)| *y = T::from_real(sum));
        });
        out
    };
    let square: Vec<usize> = (0..9).map(|k| k / 3 * shape[1] + k % 3).collect();
    let three = Demand { bytes: 2 * bytes, operations: 18 * len };
    case.demanding(
        "correlate 3x3",
        three,
        None,
        |ctx, a| ctx.correlate(a, &[0.11; 9], &[3, 3], Border::Reflect)?.eval(),
        || correlate(case.host(), &square),
    );
    let [down, across] = [shape[1], 1].map(|step| (0..17).map(|k| k * step).collect::<Vec<_>>());
    let blur = Demand { bytes: 2 * bytes, operations: 68 * len };
    case.demanding(
        "gaussian_blur 2.0",
        blur,
        None,
        |ctx, a| ctx.gaussian_blur(a, 2.0, Border::Reflect)?.eval(),
        || correlate(&correlate(case.host(), &down), &across),
    );
    let halved = [shape[0] / 2, shape[1] / 2];
    case.row(
        "resize to half",
        bytes * 5 / 4,
        |ctx, a| ctx.resize(a, &halved)?.eval(),
        || {
            Zip::from(case.matrix().exact_chunks([2, 2]))
                .par_map_collect(|cell| T::from_real(cell.fold(0.0, |sum, x| sum + 0.25 * x.real())))
        },
    );
    let cross = "max(max(u(-1,0), u(1,0)), max(u(0,-1), u(0,1)))";
    let step = |u: Vec<T>| correlate(&u, &[0, 1, 2, 3]);
    case.row(
        "iterate 10 steps",
        20 * bytes,
        |ctx, a| ctx.expr(cross).iterate("u", a, 10),
        || (0..10).fold(case.host().to_vec(), |u, _| step(u)),
    );
}

fn orderings<T: Sample>(case: &Case<T>) {
    let &Case { shape, len, bytes, .. } = case;
    let changed = |change: &dyn Fn(&mut [T])| {
        let mut copy = case.host().to_vec();
        change(&mut copy);
        copy
    };
    case.row(
        "sort, flat",
        2 * bytes,
        |ctx, a| ctx.sort(&a.reshape(&[len])?)?.eval(),
        || changed(&|copy| copy.par_sort_by(order)),
    );
    let sort_rows = |copy: &mut [T]| copy.par_chunks_mut(shape[1]).for_each(|row| row.sort_by(order));
    case.row("sort rows", 2 * bytes, |ctx, a| ctx.sort(a)?.eval(), || changed(&sort_rows));
    case.row(
        "argsort, flat",
        bytes + 4 * len,
        |ctx, a| ctx.argsort(&a.reshape(&[len])?)?.eval(),
        || {
            let mut pairs: Vec<(T, u32)> = case.host().iter().copied().zip(0..).collect();
            pairs.par_sort_by(|a, b| order(&a.0, &b.0));
            pairs
        },
    );
    let (condition, middle) = (format!("x > {:.1}", T::TOP / 2.0), T::from_real(T::TOP / 2.0));
    let kept = || case.host().par_iter().filter(|&&x| x > middle).copied().collect::<Vec<_>>();
    case.row("filter", bytes * 3 / 2, |ctx, a| ctx.filter(a, &condition)?.eval(), kept);
    case.row(
        "histogram 256",
        bytes,
        |ctx, a| ctx.histogram(a, 256, 0.0..=T::TOP.into())?.eval(),
        || {
            let count = |chunk: &[T]| {
                let mut counts = [0u32; 256];
                chunk.iter().for_each(|x| counts[usize::from((x.real() * (256.0 / T::TOP)) as u8)] += 1);
                counts
            };
            chunked(case.host(), count, |a, b| std::array::from_fn(|bin| a[bin] + b[bin]))
        },
    );
    let (places, moved) =
        (Data::new(shape, move |share| (share * (len - 1) as f32) as u32), 3 * bytes + 4 * len);
    let gathered = || {
        let (host, places) = (case.host(), places.host());
        places.par_iter().with_min_len(1 << 14).map(|&k| host[k as usize]).collect::<Vec<_>>()
    };
    case.row("gather", moved - bytes, |ctx, a| ctx.gather(a, places.on(ctx))?.eval(), gathered);
    let writes = || places.host().iter().map(|&k| k as usize).zip(case.host());
    case.row(
        "scatter",
        moved,
        |ctx, a| ctx.scatter(a, places.on(ctx), a)?.eval(),
        || changed(&|copy| writes().for_each(|(k, &x)| copy[k] = x)),
    );
    let add = |copy: &mut [T]| writes().for_each(|(k, &x)| copy[k] = copy[k].plus(x));
    case.row("scatter_add", moved, |ctx, a| ctx.scatter_add(a, places.on(ctx), a)?.eval(), || changed(&add));
}
