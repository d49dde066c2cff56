//! To and from `ndarray` and `image`.

#![cfg(all(feature = "ndarray", feature = "image"))]

use glarray::image::{GrayImage, ImageBuffer, Luma, LumaA, Rgb, RgbImage, Rgba};
use glarray::ndarray::{Array0, Array2, ArrayD, Ix2, IxDyn, s};
use glarray::{Context, ImagePixel, Result};

use crate::support::*;

#[test]
fn any_view_of_any_ndarray_goes_up_in_its_logical_order() {
    every_tier_with(
        |builder| builder.max_texture_size(64),
        |ctx| {
            let block = ArrayD::from_shape_vec(&[40, 50, 31][..], noise::<i16>(1, 62_000)).unwrap();
            let row = block.slice(s![3, 4, ..]);
            let views = [
                block.view(),
                block.t(),
                block.slice(s![..;-1, 1..;3, 2..]).into_dyn(),
                block.slice(s![.., 0..0, ..]).into_dyn(),
                block.view().permuted_axes(&[1, 0, 2][..]),
                row.broadcast([9, 31]).unwrap().into_dyn(),
            ];
            for view in views {
                let array = ctx.upload_ndarray(&view)?;
                assert_same(view.shape(), &array.to_vec()?, &view.iter().copied().collect::<Vec<_>>());
                assert_eq!(array.to_ndarray::<IxDyn>()?, view);
            }
            let flags = Array2::from_shape_fn((3, 5), |(r, c)| r > c);
            assert_eq!(ctx.upload_ndarray(&flags.t())?.to_ndarray::<Ix2>()?, flags.t());
            let one = ctx.upload_ndarray(&Array0::from_elem((), 2.5f32))?;
            assert_eq!(one.item()?, 2.5);
            assert_fails(one.to_ndarray::<Ix2>(), &["0 axes, not 2"]);
            assert_fails(ctx.upload_ndarray(&ArrayD::<u8>::zeros(&[1; 7][..])), &["7 axes"]);
            Ok(())
        },
    );
}

fn round_trip<P: ImagePixel>(ctx: &Context, shape: &[usize]) -> Result<()> {
    // The container is longer than the picture.
    let channels: Vec<P::Subpixel> = noise(2, 37 * 21 * usize::from(P::CHANNEL_COUNT) + 1);
    let array = ctx.upload_image(&ImageBuffer::<P, _>::from_raw(37, 21, &channels[..]).unwrap())?;
    let picture = array.to_image::<P>()?;
    assert_eq!((array.shape(), picture.dimensions()), (shape, (37, 21)));
    assert_same(
        shape,
        bytemuck::cast_slice::<_, u8>(&picture),
        bytemuck::cast_slice(&channels[..channels.len() - 1]),
    );
    Ok(())
}

#[test]
fn every_kind_of_picture_keeps_its_bits_and_its_orientation() {
    every_tier(|ctx| {
        round_trip::<Luma<u8>>(ctx, &[21, 37])?;
        round_trip::<LumaA<u16>>(ctx, &[21, 37, 2])?;
        round_trip::<Rgb<u8>>(ctx, &[21, 37, 3])?;
        round_trip::<Rgba<u8>>(ctx, &[21, 37])?;
        round_trip::<Rgba<u16>>(ctx, &[21, 37, 4])?;
        round_trip::<Luma<f32>>(ctx, &[21, 37])?;
        round_trip::<Rgb<f32>>(ctx, &[21, 37, 3])?;
        round_trip::<Rgba<f32>>(ctx, &[21, 37])?;
        let photo = ctx.upload_image(&RgbImage::from_fn(5, 3, |x, y| Rgb([x as u8, y as u8, 9])))?;
        let grey: GrayImage = ctx
            .expr("p.at(row, col, 0) + 10*p.at(row, col, 1)")
            .arg("p", &photo)
            .shape(&[3, 5])
            .run::<u8>()?
            .to_image()?;
        assert_eq!(grey, GrayImage::from_fn(5, 3, |x, y| Luma([(x + 10 * y) as u8])));
        assert_fails(photo.to_image::<Luma<u8>>(), &["[height, width]", "[3, 5, 3]"]);
        assert_fails(photo.slice(2, ..2)?.to_image::<Rgb<u8>>(), &["[height, width, 3]"]);
        Ok(())
    });
}
