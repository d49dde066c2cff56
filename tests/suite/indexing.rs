//! `gather`, `scatter` and `scatter_add`.

use glarray::Rgba8;

use crate::support::*;

#[test]
fn indices_read_and_write_as_a_loop_would() {
    every_tier(|ctx| {
        for (len, count) in [(1, 1), (5, 0), (7, 300), (1009, 33), (500, 1025)] {
            let (data, values): (Vec<i32>, Vec<i32>) = (noise(1, len), noise(2, count));
            let indices: Vec<u32> = noise::<u32>(3, count).iter().map(|index| index % len as u32).collect();
            let (mut replaced, mut added) = (data.clone(), data.clone());
            for (&index, &value) in indices.iter().zip(&values) {
                (replaced[index as usize], added[index as usize]) =
                    (value, added[index as usize].wrapping_add(value));
            }
            let (array, at, new) = (ctx.upload(&data)?, ctx.upload(&indices)?, ctx.upload(&values)?);
            assert_each((len, count), &ctx.gather(&array, &at)?.to_vec()?, &indices, |found, &index| {
                *found == data[index as usize]
            });
            assert_same((len, count), &ctx.scatter(&array, &at, &new)?.to_vec()?, &replaced);
            assert_same((len, count), &ctx.scatter_add(&array, &at, &new)?.to_vec()?, &added);
            assert_same("unchanged", &array.to_vec()?, &data);
        }
        Ok(())
    });
}

#[test]
fn other_types_and_shapes_are_indexed() {
    every_tier(|ctx| {
        let at = ctx.upload_shaped(&[3u32, 0, 3, 3], &[2, 2])?;
        let pixels = ctx.upload_shaped(&[1, 2, 3, 4].map(|k| Rgba8([k; 4])), &[4, 1])?;
        let picked = ctx.gather(&pixels, &at)?;
        assert_eq!((picked.shape(), picked.to_vec()?[1]), (&[2, 2][..], Rgba8([1; 4])));
        assert_eq!(
            ctx.scatter(&pixels, &at, &pixels.reshape(&[2, 2])?)?.to_vec()?,
            [2, 2, 3, 4].map(|k| Rgba8([k; 4]))
        );
        // A NaN stays with its own index.
        let floats = ctx.upload_shaped(&[0.5, f32::NAN, 1e8, -1e8], &[2, 2])?;
        let sums =
            ctx.scatter_add(&ctx.full(&[4], 1.0)?, &ctx.upload_shaped(&[1u32, 0, 3, 3], &[2, 2])?, &floats)?;
        assert_floats("sums", &sums.to_vec()?, &[f32::NAN, 1.5, 1.0, 1.0]);
        assert_eq!(
            ctx.scatter_add(&ctx.zeros(&[4])?, &at, &ctx.full(&[2, 2], 100u8)?)?.to_vec()?,
            [100, 0, 0, 255]
        );
        Ok(())
    });
}

#[test]
fn a_bad_index_is_an_error() {
    every_tier(|ctx| {
        let (array, values) = (ctx.zeros::<f32>(&[3])?, ctx.zeros::<f32>(&[2])?);
        assert_fails(ctx.gather(&array, &ctx.upload(&[0, 3])?), &["gather", "index 3", "[3]"]);
        assert_fails(ctx.scatter(&array, &ctx.upload(&[u32::MAX, 0])?, &values), &["scatter", "4294967295"]);
        assert_fails(ctx.scatter_add(&array, &ctx.upload(&[0, 7])?, &values), &["scatter_add", "index 7"]);
        assert_fails(ctx.scatter(&array, &ctx.upload(&[0])?, &values), &["scatter", "[1]", "[2]"]);
        assert_fails(ctx.gather(&array.slice(0, ..0)?, &ctx.upload(&[0])?), &["index 0"]);
        Ok(())
    });
}

#[test]
fn many_floats_are_added_at_their_indices_the_same_way_each_time() {
    every_tier(|ctx| {
        let (values, places) =
            (floats(1, 6001), noise::<u8>(2, 6001).into_iter().map(|k| 3 * u32::from(k)).collect::<Vec<_>>());
        let (array, at, added) = (ctx.zeros(&[777])?, ctx.upload(&places)?, ctx.upload(&values)?);
        let sums = ctx.scatter_add(&array, &at, &added)?.to_vec()?;
        for (k, &sum) in (0..).zip(&sums) {
            assert_sum(
                k,
                sum,
                places.iter().zip(&values).filter(|write| *write.0 == k).map(|write| f64::from(*write.1)),
            );
        }
        assert_same("again", &ctx.scatter_add(&array, &at, &added)?.to_vec()?, &sums);
        Ok(())
    });
}
