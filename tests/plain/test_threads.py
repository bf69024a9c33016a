from threadpoolctl import ThreadpoolController

from eigenshape.threads import one_thread


def test_the_limit_lasts_until_the_last_of_overlapping_users_has_left():
    with one_thread():
        blas = ThreadpoolController().select(user_api="blas")

    def counts():
        return {pool["num_threads"] for pool in blas.info()}

    first, second = one_thread(), one_thread()
    with blas.limit(limits=2):
        before = counts()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before
