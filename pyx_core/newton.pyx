"""Newton's method with step halving."""
import numpy as np

from libc.math cimport log
from libc.string cimport memset

from pyx_core.cholesky cimport backward, factorise, forward
from pyx_core.simd cimport SAMPLE_PAD, loops

from pyx_core.simd import zeros

cdef double COVARIATE_PRECISION = 0.01
cdef int SMALL = 14  # coefficients; vectors pay only with more

cdef class Newton:
    def __init__(self, Family family, columns, fixed, int max_columns, bint paper=True):
        """`fixed` is the intercept, then the covariates; all columns are padded.

        Integrating the covariates out rewards a gene for making their coefficients uncertain.
        Unless `paper`, the score conditions on them instead, which by the saddlepoint
        approximation turns the sign of their part of the determinant.
        """
        self.conditioned = 0 if paper else len(fixed) - 1
        most = len(fixed) + max_columns
        family.reserve(most)
        self.family, self.columns, self.fixed = family, columns, fixed
        self.precision = np.ones(most)
        self.precision[1:len(fixed)] = COVARIATE_PRECISION
        self.design = np.zeros(most, np.uintp)
        self.beta, self.step, self.class_beta = np.zeros((3, most * family.classes))
        self.factor = np.zeros((most * family.classes) ** 2 + SAMPLE_PAD)
        self.spare = np.zeros(most * family.classes + SAMPLE_PAD)
        self.eta = zeros((family.classes, family.length))

    cdef void choose(self, const int* columns, int count) noexcept nogil:
        cdef int a, fixed = self.fixed.shape[0]
        for a in range(fixed):
            self.design[a] = <size_t>&self.fixed[a, 0]
        for a in range(count):
            self.design[fixed + a] = <size_t>&self.columns[columns[a], 0]
        self.count = fixed + count
        self.size = self.count * self.family.classes

    cdef double log_posterior(self, const double* beta) noexcept nogil:
        cdef int a, c, classes = self.family.classes
        cdef double penalty = 0
        for c in range(classes):
            for a in range(self.count):
                self.class_beta[a] = beta[a * classes + c]
                penalty += self.precision[a] * self.class_beta[a] * self.class_beta[a]
            loops.combine(<Column*>&self.design[0], &self.class_beta[0], self.count,
                          self.family.length, &self.eta[c, 0])
        return self.family.evaluate(&self.eta[0, 0]) - penalty / 2

    cdef double laplace(self, double tolerance) noexcept nogil:
        cdef int a, c, i, _iteration, _halving, classes = self.family.classes, size = self.size
        cdef double half_log_det = 0, promised, previous
        cdef double value = self.log_posterior(&self.beta[0])
        for _iteration in range(100):
            self.family.information(<Column*>&self.design[0], self.count, &self.factor[0])
            for a in range(self.count):
                for c in range(classes):
                    i = a * classes + c
                    self.factor[i * size + i] += self.precision[a]
                    self.step[i] = loops.dot(<Column>self.design[a], &self.family.residual[c, 0],
                                             self.family.length) - self.precision[a] * self.beta[i]
            if size <= SMALL:
                half_log_det = factorise(&self.factor[0], size, COVARIATE_PRECISION)
            else:
                half_log_det = loops.factorise(&self.factor[0], size, COVARIATE_PRECISION,
                                               &self.spare[0])
                for i in range(size - 1):  # or what is left there would pile up
                    memset(&self.factor[i * size + i + 1], 0, 8 * (size - 1 - i))
            promised = forward(&self.factor[0], size, &self.step[0])
            if promised < tolerance:
                break
            backward(&self.factor[0], size, &self.step[0])
            previous = value
            for i in range(size):
                self.beta[i] += self.step[i]
            for _halving in range(40):
                value = self.log_posterior(&self.beta[0])
                if value >= previous or promised < 1e-4:
                    break
                for i in range(size):
                    self.step[i] /= 2
                    self.beta[i] -= self.step[i]
        for i in range(classes, (1 + self.conditioned) * classes):
            value -= 2 * log(self.factor[i * size + i])
        return (value + promised / 2 - half_log_det
                + (self.fixed.shape[0] - 1) * classes * log(COVARIATE_PRECISION) / 2)
