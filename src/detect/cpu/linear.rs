//! Solves the fits' small linear systems. Twin of `solve` in `kernels/ring.cl`.

/// Gauss-Jordan. The matrix must be positive definite, and then needs no pivoting.
#[inline(always)]
pub fn solve<const N: usize>(mut matrix: [[f32; N]; N], mut right: [f32; N]) -> [f32; N] {
    for i in 0..N {
        for row in (0..N).filter(|&row| row != i) {
            let factor = matrix[row][i] / matrix[i][i];
            right[row] -= factor * right[i];
            for column in 0..N {
                matrix[row][column] -= factor * matrix[i][column];
            }
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}
