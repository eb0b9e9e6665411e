#include <stdio.h>

int square_on_device(int value);

int main(void) { printf("square %d\n", square_on_device(VALUE)); }
