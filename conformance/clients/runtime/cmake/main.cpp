#include <cstdio>

const char *squares(int *out, int count, int added);

int main() {
    int out[8] = {};
    printf("%s:", squares(out, 8, 100));
    for (int each : out) printf(" %d", each);
    puts("");
}
