// pthread_exit and cancellation unwind by force, and then longjmp to the start of the thread.
// build: g++ -O2 -pthread $SRC -o $OUT
// calls: - >> worker 2
// calls: worker > a 2
// calls: a >> cleanup 2
// calls: worker >> cleanup 2
// calls: main > after 1
#include <pthread.h>
#include <unistd.h>
#include "case.h"
extern "C" {
LEAF(cleanup)
LEAF(after)
struct Guard { ~Guard() { cleanup(); } };
KEEP void a(void *waits) { Guard guard; while (waits) pause(); pthread_exit(nullptr); }
KEEP void *worker(void *waits) { Guard guard; a(waits); return nullptr; }
}
int main()
{
	pthread_t exits, waits;
	pthread_create(&exits, nullptr, worker, nullptr);
	pthread_create(&waits, nullptr, worker, &waits);
	pthread_join(exits, nullptr);
	usleep(100000);
	pthread_cancel(waits);
	pthread_join(waits, nullptr);
	after();
}
