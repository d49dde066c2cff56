//! The random streams.

use crate::support::*;

fn threefry(counter: [u32; 2], key: [u32; 2]) -> [u32; 2] {
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1bd1_1bda];
    let [mut a, mut b] = [0, 1].map(|k| counter[k].wrapping_add(key[k]));
    for round in 0..20 {
        a = a.wrapping_add(b);
        b = b.rotate_left([13, 15, 26, 6, 17, 29, 16, 24][round % 8]) ^ a;
        if round % 4 == 3 {
            let group = round / 4 + 1;
            (a, b) = (
                a.wrapping_add(keys[group % 3]),
                b.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32),
            );
        }
    }
    [a, b]
}

#[test]
fn the_uniform_stream_is_threefry() {
    // Known answers from D. E. Shaw Research's Random123.
    assert_eq!(threefry([0; 2], [0; 2]), [0x6b20_0159, 0x99ba_4efe]);
    assert_eq!(threefry([u32::MAX; 2], [u32::MAX; 2]), [0x1cb9_96fc, 0xbb00_2be7]);
    assert_eq!(threefry([0x243f_6a88, 0x85a3_08d3], [0x1319_8a2e, 0x0370_7344]), [0xc492_3a9c, 0x483d_f7a0]);
    every_tier(|ctx| {
        for (seed, shape) in
            [(0, &[2usize][..]), (u64::MAX, &[1001]), (0x0370_7344_1319_8a2e, &[19, 23]), (5, &[0])]
        {
            let found = ctx.random_uniform(shape, seed)?.to_vec()?;
            let word = |i: u32| threefry([i / 2, 0], [seed as u32, (seed >> 32) as u32])[i as usize % 2];
            let expected: Vec<f32> = (0..shape.iter().product::<usize>() as u32)
                .map(|i| (word(i) >> 8) as f32 / 16_777_216.0)
                .collect();
            assert_same(seed, &found, &expected);
        }
        Ok(())
    });
}

#[test]
fn normal_numbers_come_from_the_uniform_stream() {
    every_tier(|ctx| {
        let (uniform, normal) =
            (ctx.random_uniform(&[10_000], 3)?.to_vec()?, ctx.random_normal(&[10_000], 3)?);
        let expected = uniform.chunks(2).flat_map(|pair| {
            let (radius, angle) =
                ((-2.0 * (1.0 - f64::from(pair[0])).ln()).sqrt(), std::f64::consts::TAU * f64::from(pair[1]));
            [radius * angle.cos(), radius * angle.sin()]
        });
        assert_each("normal", &normal.to_vec()?, &expected.collect::<Vec<_>>(), |&found, exact| {
            (f64::from(found) - exact).abs() < 1e-4
        });
        assert!(ctx.reduce_mean(&normal)?.abs() < 0.04 && (ctx.variance(&normal)? - 1.0).abs() < 0.05);
        Ok(())
    });
}
