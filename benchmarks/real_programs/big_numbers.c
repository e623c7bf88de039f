/* Runs GMP's assembly. */
#include <gmp.h>

int main(void) {
    mpz_t a, b, c;
    mpz_inits(a, b, c, NULL);
    mpz_fac_ui(a, 3000);
    mpz_fib_ui(b, 5003);
    mpz_powm(c, a, a, b);
    mpz_gcd(a, c, b);
    mpz_sqrt(b, c);
    gmp_printf("%Zd %Zd\n", a, b);
}
