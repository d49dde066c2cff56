//! Rectangles of texels, and ways to cut them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub fn texels(self) -> usize {
        self.width * self.height
    }

    pub fn to_i32(self) -> [i32; 4] {
        [self.x, self.y, self.width, self.height].map(|value| value as i32)
    }

    /// Covers the rectangle with cells of this size, cut short at its far sides.
    pub fn grid(self, [width, height]: [usize; 2]) -> impl Iterator<Item = Self> {
        let (right, top) = (self.x + self.width, self.y + self.height);
        (self.y..top).step_by(height).flat_map(move |y| {
            let cell = move |x| Self { x, y, width: width.min(right - x), height: height.min(top - y) };
            (self.x..right).step_by(width).map(cell)
        })
    }

    /// The ways to halve it between blocks of this size: between rows first, then between columns.
    pub fn halves(self, block: [usize; 2]) -> impl Iterator<Item = [Self; 2]> {
        let [width, height] = [(self.width, block[0]), (self.height, block[1])]
            .map(|(length, block)| length.div_ceil(2).next_multiple_of(block));
        let by_rows = (height < self.height).then(|| {
            [Self { height, ..self }, Self { y: self.y + height, height: self.height - height, ..self }]
        });
        let by_columns = (width < self.width)
            .then(|| [Self { width, ..self }, Self { x: self.x + width, width: self.width - width, ..self }]);
        by_rows.into_iter().chain(by_columns)
    }
}
